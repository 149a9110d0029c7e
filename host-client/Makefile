# Builds libbluejay.so with its header and pkg-config file, as lib/ and include/ under $(BUILD). Beside it go the
# libraries that it loads: the core, and one for the family of each of $(MPICCS). Those of other families stay.
#   make MPICCS=/opt/mpich/bin/mpicc
#   make SANITIZE=1 BUILD=target/sanitized check

BUILD ?= target/native
MPICCS ?= $(or $(MPICC),$(foreach name,mpicc.openmpi mpicc mpicc.mpich,$(shell command -v $(name))))

TRANSPORT := ../native-rdmacm
PROTO := ../protocol/src/main/proto/host.proto
GOLDEN := ../protocol/golden/version-1.txt
VERSION := $(shell sed -n '/<version>/{s/.*<version>\(.*\)<.*/\1/p;q}' pom.xml)

SOURCES := $(wildcard src/main/c/*.c src/main/c/*/*.c)
TEST_SOURCES := $(wildcard src/test/c/*.c)
HEADERS := $(wildcard src/main/c/*.h src/main/c/*/*.h src/test/c/*.h)
GENERATED := $(BUILD)/generated/host.pb-c
VERBS := $(BUILD)/generated/verbs.inc
OBJECTS := $(SOURCES:src/main/c/%.c=$(BUILD)/objects/%.o) $(GENERATED).o
in_rooms = $(filter $(foreach room,$(1),$(BUILD)/objects/$(room)/%),$(OBJECTS))
FAMILY_OBJECTS := $(call in_rooms,hostmpi recovery offload bindings)
FRONT_OBJECTS := $(call in_rooms,front)
CORE_OBJECTS := $(filter-out $(FAMILY_OBJECTS) $(FRONT_OBJECTS),$(OBJECTS))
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
includes_of = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(1) -show)))
family_of = $(shell echo OMPI_MAJOR_VERSION | $(CC) $(call includes_of,$(1)) -include mpi.h -E -P - | \
	sed -En '$$ { s/^[45]$$/openmpi/; s/^[0-9]+$$/openmpi&/; s/^OMPI.*/mpich/; p }')
$(foreach mpicc,$(MPICCS),$(eval family := $(call family_of,$(mpicc))) \
	$(if $(filter $(family),$(FAMILIES)),,$(eval FAMILIES += $(family)) \
		$(eval INCLUDES_$(family) := $(call includes_of,$(mpicc)))))
# The tests and the linters use this one.
FIRST_FAMILY := $(firstword $(FAMILIES))
MPI_INCLUDES = $(INCLUDES_$(FIRST_FAMILY))
MPI_LIBRARIES = $(filter -L% -l% -Wl%,$(shell $(firstword $(MPICCS)) -show))

LANGUAGE_FLAGS = -std=gnu11 -D_GNU_SOURCE= -Isrc/main/c -I$(TRANSPORT)/src/main/c -isystem $(BUILD)/generated \
	$(MPI_INCLUDES) -Wall -Wextra -Werror
COMPILE = $(CC) $(LANGUAGE_FLAGS) -O2 -g -fPIC -fno-semantic-interposition -MD -MP $(SANITIZERS) $(CPPFLAGS) $(CFLAGS)
# BlueField's default image has 64 KiB pages. MPI keeps our callbacks, so no library may ever be unloaded.
LINK_FLAGS := -shared -Wl,-z,max-page-size=65536 -Wl,-z,defs -Wl,-z,nodelete -Wl,-Bsymbolic-functions
LINK = mkdir -p $(@D) && $(CC) $(LINK_FLAGS) -Wl,-soname,$(@F) -Wl,--version-script=$(filter %.map,$^) $(SANITIZERS) \
	$(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.so,$^) -ldl -pthread
LIBRARIES := $(TRANSPORT_ARCHIVE) -l:libprotobuf-c.a -ldl -pthread
CORE := $(BUILD)/lib/libbluejay-core.so

.PHONY: all kit check layers lint clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/lib/libbluejay.so $(FAMILIES:%=$(BUILD)/lib/libbluejay-%.so) $(BUILD)/include/bluejay.h \
	$(BUILD)/lib/pkgconfig/bluejay.pc

$(BUILD)/lib/libbluejay.so: $(FRONT_OBJECTS) $(addprefix $(BUILD)/objects/,base.o symbols.o) src/main/c/front/exports.map
	$(LINK)

$(CORE): $(CORE_OBJECTS) $(TRANSPORT_ARCHIVE) src/main/c/core.map
	$(LINK) $(LIBRARIES)

# $(call family_rules,FAMILY,FOLDER OF ITS OBJECTS). The front has loaded the core before it loads this.
define family_rules
$(BUILD)/lib/libbluejay-$(1).so: $(FAMILY_OBJECTS:$(BUILD)/objects/%=$(2)/%) $(CORE) src/main/c/bindings/family.map
	$$(LINK)
$(2)/%.o: MPI_INCLUDES = $(INCLUDES_$(1))
$(2)/%.o: src/main/c/%.c $(BUILD)/flags | $(GENERATED).h
	@mkdir -p $$(@D)
	$$(COMPILE) -c -o $$@ $$<
endef
$(foreach family,$(FAMILIES),$(eval $(call family_rules,$(family),$(BUILD)/$(if \
	$(filter $(FIRST_FAMILY),$(family)),objects,$(family)))))

# What bluejay-rebuild needs, under $(KIT): the source that depends on MPI's headers, and all that it includes.
kit:
	mkdir -p "$$KIT/library"
	cd src/main/c && cp -r --parents *.h */*.h hostmpi recovery offload bindings "$$KIT/library"
	cp $(TRANSPORT)/src/main/c/transport.h "$$KIT/library"
	echo $(LINK_FLAGS) -Wl,--version-script=library/bindings/family.map >"$$KIT/link-flags"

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

# Changes only when the flags do, so that other MPICCS or SANITIZE rebuild everything.
ALL_FLAGS := $(COMPILE) $(foreach family,$(FAMILIES),$(INCLUDES_$(family)))
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(ALL_FLAGS)' | cmp -s - $@ || echo '$(ALL_FLAGS)' >$@

# From an archive a test takes only what it needs, and may bring a fake of the rest. Its MPI calls are MPI's own.
$(BUILD)/tests/internals.a: $(filter-out $(call in_rooms,bindings front),$(OBJECTS))
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/tests/%: src/test/c/%.c $(BUILD)/tests/internals.a $(TRANSPORT_ARCHIVE)
	$(COMPILE) $(LDFLAGS) -o $@ $< $(BUILD)/tests/internals.a $(LIBRARIES) -Wl,--as-needed $(MPI_LIBRARIES)

check: all $(TESTS)
	set -e; for test in $(TESTS); do timeout 120 $$test $(GOLDEN); done
	! nm -D --defined-only $(BUILD)/lib/libbluejay.so | grep -Ev ' (MPIX?_|mpix?_|bluejay_[a-z]|GLIBC_|(process_)?madvise@G|shmat@G)'

# The rooms, lowest first.
layers: $(OBJECTS)
	../scripts/check-c-layers src/main/c $(BUILD)/objects '. session memory learning hostmpi recovery offload bindings front' $(LANGUAGE_FLAGS)

# One file a run: clang-tidy 14 carries its model of va_list from one file into the next, and then reports falsely.
lint: layers $(GENERATED).h $(VERBS)
	clang-format --dry-run -Werror $(SOURCES) $(TEST_SOURCES) $(HEADERS)
	printf '%s\n' $(SOURCES) $(TEST_SOURCES) | \
		xargs -P 2 -I{} clang-tidy --quiet {} -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics
	$(if $(INCLUDES_mpich),for file in src/main/c/hostmpi/mpich.c src/main/c/bindings/point_to_point.c; do \
		clang-tidy --quiet $$file -- $(INCLUDES_mpich) $(LANGUAGE_FLAGS) -fno-caret-diagnostics || exit; done)

clean:
	$(RM) -r $(BUILD)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
