# Builds the benchmark's measuring program under $(PREFIX)/libexec: bench-FAMILY.so for each family of MPIs among
# $(MPICCS), and bluejay-bench, which loads one. None links libmpi or libbluejay, so only headers are needed.

BUILD ?= target/native
PREFIX ?= target/bluejay
LIBEXEC := src/main/dist/libexec
OPEN_MPICC := $(shell $(LIBEXEC)/which-open-mpi mpicc)
MPICCS ?= $(OPEN_MPICC) mpicc mpicc.mpich

SOURCES := $(wildcard src/main/c/*.c)
HEADERS := $(wildcard src/main/c/*.h)
LOADER := src/main/c/loader/main.c

# A word for each wrapper, such as mpich|-I/usr/include/mpich|. Of one family, the first counts.
MPIS := $(foreach wrapper,$(MPICCS),$(shell $(LIBEXEC)/describe-mpi $(wrapper) | tr '\n' '|'))
FAMILIES := $(sort $(foreach mpi,$(MPIS),$(firstword $(subst |, ,$(mpi)))))
includes = $(patsubst -I%,-isystem %,$(filter -I%,$(subst |, ,$(firstword $(filter $1|%,$(MPIS))))))

LANGUAGE_FLAGS := -std=gnu11 -D_GNU_SOURCE= -iquote ../host-client/src/main/c -Wall -Wextra -Werror
# -O3 vectorizes the filling and checking of buffers.
COMPILE = $(CC) $(LANGUAGE_FLAGS) -O3 -g -Wl,-z,max-page-size=65536 $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)

.PHONY: all bench note-mpi lint clean FORCE
.DELETE_ON_ERROR:
.PRECIOUS: $(BUILD)/%.flags

all: bench note-mpi

bench: $(PREFIX)/libexec/bluejay-bench $(FAMILIES:%=$(PREFIX)/libexec/bench-%.so)

# Tells bin/bluejay which libmpi the mpi.jar beside this link is for.
note-mpi:
	@mkdir -p $(PREFIX)/lib/mpi
	ln -sfn $(firstword $(realpath $(addsuffix /libmpi.so,$(shell $(OPEN_MPICC) --showme:libdirs)))) \
		$(PREFIX)/lib/mpi/built-for

$(PREFIX)/libexec/bluejay-bench: $(LOADER)
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $< -ldl

$(PREFIX)/libexec/bench-%.so: $(SOURCES) $(HEADERS) ../host-client/src/main/c/bluejay.h $(BUILD)/%.flags
	@mkdir -p $(@D)
	$(COMPILE) $(call includes,$*) -shared -fPIC -o $@ $(SOURCES) -ldl -lm -pthread

# Changes only when the flags do.
$(BUILD)/%.flags: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(call includes,$*)' | cmp -s - $@ || echo '$(COMPILE) $(call includes,$*)' >$@

# One file a run: clang-tidy 14 carries its model of va_list from one file into the next, and then reports falsely.
lint:
	clang-format --dry-run -Werror $(SOURCES) $(LOADER) $(HEADERS)
	printf '%s\n' $(SOURCES) $(LOADER) | \
		xargs -P 2 -I{} clang-tidy --quiet {} -- $(LANGUAGE_FLAGS) $(call includes,openmpi) -fno-caret-diagnostics

clean:
	$(RM) -r $(BUILD) $(PREFIX)/libexec/bluejay-bench $(PREFIX)/libexec/bench-*.so
