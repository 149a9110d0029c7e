# Builds the transport library, shared for Java and static for the C host library.
#   make CFLAGS=-fsanitize=address,undefined BUILD=target/asan
#   make CC=aarch64-linux-gnu-gcc BUILD=target/aarch64

BUILD ?= target/native

SOURCES := $(wildcard src/main/c/*.c src/main/c/*/*.c)
HEADERS := $(wildcard src/main/c/*.h src/main/c/*/*.h src/test/c/*.h)
OBJECTS := $(SOURCES:src/main/c/%.c=$(BUILD)/objects/%.o)
TEST_SOURCES := $(wildcard src/test/c/*.c)
EXPORTS := src/main/c/exports.map

LANGUAGE_FLAGS := -std=gnu11 -D_GNU_SOURCE= -Isrc/main/c -Wall -Wextra -Werror
# BlueField's default image has 64 KiB pages.
LINK_FLAGS := -shared -Wl,--version-script=$(EXPORTS) -Wl,-z,max-page-size=65536

.PHONY: all test-programs layers lint clean
.DELETE_ON_ERROR:

all: $(BUILD)/libbluejay-transport.so $(BUILD)/libbluejay-transport.a

$(BUILD)/libbluejay-transport.so: $(OBJECTS) $(EXPORTS)
	$(CC) $(LINK_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) -libverbs -lrdmacm -ldl -pthread

# Appending to a fresh archive keeps objects of the same name from different folders.
$(BUILD)/libbluejay-transport.a: $(OBJECTS)
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/objects/%.o: src/main/c/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE_FLAGS) -O2 -g -fPIC -MMD -MP $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

test-programs: $(TEST_SOURCES:src/test/c/%.c=$(BUILD)/tests/%)

$(BUILD)/tests/%: src/test/c/%.c $(BUILD)/libbluejay-transport.a $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE_FLAGS) -O2 -g $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter-out %.h,$^) -libverbs -lrdmacm -ldl -pthread

# The common code comes first, and no transport includes another.
layers: $(OBJECTS)
	../scripts/check-c-layers src/main/c $(BUILD)/objects '. *' $(LANGUAGE_FLAGS)

# One file a run: clang-tidy 14 carries its model of va_list from one file into the next, and then reports falsely.
lint: layers
	clang-format --dry-run -Werror $(SOURCES) $(TEST_SOURCES) $(HEADERS)
	printf '%s\n' $(SOURCES) $(TEST_SOURCES) | \
		xargs -P 2 -I{} clang-tidy --quiet {} -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics

clean:
	$(RM) -r $(BUILD)

-include $(OBJECTS:.o=.d)
