# Builds the benchmark's measuring program, as libexec/bluejay-bench under $(PREFIX).

BUILD ?= target/native
PREFIX ?= target/bluejay
MPICC ?= mpicc

SOURCES := $(wildcard src/main/c/*.c)
HEADERS := $(wildcard src/main/c/*.h)
OBJECTS := $(SOURCES:src/main/c/%.c=$(BUILD)/%.o)

MPI_INCLUDES := $(addprefix -isystem ,$(shell $(MPICC) --showme:incdirs))
LANGUAGE_FLAGS := -std=gnu11 -D_GNU_SOURCE= -iquote ../host-client/src/main/c $(MPI_INCLUDES) -Wall -Wextra -Werror

.PHONY: all note-mpi lint clean
.DELETE_ON_ERROR:

all: $(PREFIX)/libexec/bluejay-bench note-mpi

# Tells bin/bluejay which libmpi the mpi.jar beside this link is for.
note-mpi:
	@mkdir -p $(PREFIX)/lib/mpi
	ln -sfn $(firstword $(realpath $(addsuffix /libmpi.so,$(shell $(MPICC) --showme:libdirs)))) $(PREFIX)/lib/mpi/built-for

# It does not link libbluejay, but gets it by preload, as an unchanged program does.
$(PREFIX)/libexec/bluejay-bench: $(OBJECTS)
	@mkdir -p $(@D)
	$(MPICC) -Wl,-z,max-page-size=65536 $(CFLAGS) $(LDFLAGS) -o $@ $^ -ldl -lm -pthread

# -O3 vectorizes the filling and checking of buffers.
$(BUILD)/%.o: src/main/c/%.c
	@mkdir -p $(@D)
	$(MPICC) $(LANGUAGE_FLAGS) -O3 -g -MD -MP $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# One file a run: clang-tidy 14 carries its model of va_list from one file into the next, and then reports falsely.
lint:
	clang-format --dry-run -Werror $(SOURCES) $(HEADERS)
	printf '%s\n' $(SOURCES) | xargs -P 2 -I{} clang-tidy --quiet {} -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics

clean:
	$(RM) -r $(BUILD) $(PREFIX)/libexec/bluejay-bench

-include $(OBJECTS:.o=.d)
