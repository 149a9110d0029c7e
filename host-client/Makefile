# Builds libbluejay.so with its header and pkg-config file, as lib/ and include/ under $(BUILD).
#   make MPICC=/opt/openmpi-5/bin/mpicc BUILD=target/openmpi-5
#   make SANITIZE=1 BUILD=target/sanitized check

BUILD ?= target/native
MPICC ?= mpicc

TRANSPORT := ../native-rdmacm
PROTO := ../protocol/src/main/proto/host.proto
GOLDEN := ../protocol/golden/version-1.txt
EXPORTS := src/main/c/exports.map
VERSION := $(shell sed -n '/<version>/{s/.*<version>\(.*\)<.*/\1/p;q}' pom.xml)

SOURCES := $(wildcard src/main/c/*.c src/main/c/*/*.c)
TEST_SOURCES := $(wildcard src/test/c/*.c)
HEADERS := $(wildcard src/main/c/*.h src/main/c/*/*.h src/test/c/*.h)
GENERATED := $(BUILD)/generated/host.pb-c
VERBS := $(BUILD)/generated/verbs.inc
OBJECTS := $(SOURCES:src/main/c/%.c=$(BUILD)/objects/%.o) $(GENERATED).o
TEST_PROGRAMS := $(TEST_SOURCES:src/test/c/%.c=$(BUILD)/tests/%)
TESTS := $(filter %_test,$(TEST_PROGRAMS))

ifeq ($(SANITIZE),1)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
TRANSPORT_BUILD := $(abspath $(BUILD))/transport
else
TRANSPORT_BUILD := target/native
endif
TRANSPORT_ARCHIVE := $(if $(SANITIZERS),,$(TRANSPORT)/)$(TRANSPORT_BUILD)/libbluejay-transport.a

# Only MPI's headers are used. The library finds the program's own libmpi at run time, and -z defs keeps it that way.
MPI_INCLUDES := $(addprefix -isystem ,$(shell $(MPICC) --showme:incdirs))
MPI_LIBRARIES = $(foreach folder,$(shell $(MPICC) --showme:libdirs),-L$(folder) -Wl,-rpath,$(folder)) -lmpi
LANGUAGE_FLAGS := -std=gnu11 -D_GNU_SOURCE= -Isrc/main/c -I$(TRANSPORT)/src/main/c -isystem $(BUILD)/generated \
	$(MPI_INCLUDES) -Wall -Wextra -Werror
COMPILE = $(CC) $(LANGUAGE_FLAGS) -O2 -g -fPIC -MD -MP $(SANITIZERS) $(CPPFLAGS) $(CFLAGS)
# BlueField's default image has 64 KiB pages. Open MPI keeps our callbacks, so the library must never be unloaded.
LINK_FLAGS := -shared -Wl,-soname,libbluejay.so -Wl,--version-script=$(EXPORTS) -Wl,-z,max-page-size=65536 \
	-Wl,-z,defs -Wl,-z,nodelete
LIBRARIES := $(TRANSPORT_ARCHIVE) -l:libprotobuf-c.a -ldl -pthread

.PHONY: all kit check layers lint clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/lib/libbluejay.so $(BUILD)/include/bluejay.h $(BUILD)/lib/pkgconfig/bluejay.pc

$(BUILD)/lib/libbluejay.so: $(OBJECTS) $(TRANSPORT_ARCHIVE) $(EXPORTS)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LIBRARIES)

# What bluejay-rebuild needs, under $(KIT): the source that depends on MPI's headers, and the rest already compiled.
kit: $(GENERATED).o $(VERBS)
	mkdir -p "$$KIT/prebuilt/protobuf-c"
	cp -r src/main/c "$$KIT/library"
	cp $^ $(GENERATED).h $(TRANSPORT_ARCHIVE) $(TRANSPORT)/src/main/c/transport.h \
		"$$($(CC) $(CPPFLAGS) -print-file-name=libprotobuf-c.a)" "$$KIT/prebuilt"
	cp $(filter %/protobuf-c.h,$(shell $(COMPILE) -MF - -M $(GENERATED).h)) "$$KIT/prebuilt/protobuf-c"
	echo $(subst $(EXPORTS),library/exports.map,$(LINK_FLAGS)) >"$$KIT/link-flags"

$(BUILD)/include/bluejay.h: src/main/c/bluejay.h
	install -D -m 644 $< $@

$(BUILD)/lib/pkgconfig/bluejay.pc: src/main/c/bluejay.pc.in pom.xml
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

$(TRANSPORT_ARCHIVE): FORCE
	$(MAKE) -C $(TRANSPORT) BUILD=$(TRANSPORT_BUILD) CFLAGS='$(SANITIZERS) $(CFLAGS)' \
		$(TRANSPORT_BUILD)/libbluejay-transport.a

$(VERBS): $(TRANSPORT_ARCHIVE)
	@mkdir -p $(@D)
	nm --undefined-only $< | sed -En 's/.* U (_*(ibv|rdma)_.*)/VERB(\1)/p' | sort -u >$@

$(BUILD)/objects/session/verbs.o: $(VERBS)

$(GENERATED).h: $(PROTO)
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(GENERATED).o: $(GENERATED).h $(BUILD)/flags
	$(COMPILE) -c -o $@ $(GENERATED).c

# Changes only when the flags do, so that another MPICC or SANITIZE rebuilds everything.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE)' | cmp -s - $@ || echo '$(COMPILE)' >$@

$(BUILD)/objects/%.o: src/main/c/%.c $(BUILD)/flags | $(GENERATED).h
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

# From an archive a test takes only what it needs, and may bring a fake of the rest. Its MPI calls are MPI's own.
$(BUILD)/tests/internals.a: $(filter-out $(BUILD)/objects/bindings/%,$(OBJECTS))
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/tests/%: src/test/c/%.c $(BUILD)/tests/internals.a $(TRANSPORT_ARCHIVE)
	$(COMPILE) $(LDFLAGS) -o $@ $< $(BUILD)/tests/internals.a $(LIBRARIES) -Wl,--as-needed $(MPI_LIBRARIES)

check: all $(TESTS)
	set -e; for test in $(TESTS); do timeout 120 $$test $(GOLDEN); done
	! nm -D --defined-only $(BUILD)/lib/libbluejay.so | grep -Ev ' (MPI_|mpi_|bluejay_[a-z])'

# The rooms, lowest first.
layers: $(OBJECTS)
	../scripts/check-c-layers src/main/c $(BUILD)/objects '. session memory hostmpi offload bindings' $(LANGUAGE_FLAGS)

# One file a run: clang-tidy 14 carries its model of va_list from one file into the next, and then reports falsely.
lint: layers $(GENERATED).h $(VERBS)
	clang-format --dry-run -Werror $(SOURCES) $(TEST_SOURCES) $(HEADERS)
	printf '%s\n' $(SOURCES) $(TEST_SOURCES) | \
		xargs -P 2 -I{} clang-tidy --quiet {} -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics

clean:
	$(RM) -r $(BUILD)

-include $(OBJECTS:.o=.d) $(TEST_PROGRAMS:=.d)
