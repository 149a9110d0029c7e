# Builds the libFuzzer target of scripts/fuzz from only the sources that it exercises.

BUILD ?= target/native

HOST := ../host-client/src/main/c
TRANSPORT := ../native-rdmacm/src/main/c
PROTO := ../protocol/src/main/proto/host.proto

SOURCES := $(wildcard src/test/c/*.c)
HEADERS := $(wildcard src/test/c/*.h)
SUBJECTS := $(addprefix $(HOST)/,base.c fault.c settings.c session/wire.c) \
	$(addprefix $(TRANSPORT)/,address.c support.c traits.c local/handshake.c local/ring.c rdmacm/endpoint.c)
GENERATED := $(BUILD)/host.pb-c

LANGUAGE_FLAGS := -std=gnu11 -D_GNU_SOURCE= -I$(HOST) -I$(TRANSPORT) -I../host-client/src/test/c -isystem $(BUILD) \
	-Wall -Wextra -Werror
SANITIZERS := -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# The depth of the stack and the operands of comparisons depend on addresses, so with them a seed would not replay.
COVERAGE := -fno-sanitize-coverage=stack-depth,trace-cmp

.PHONY: lint clean
.DELETE_ON_ERROR:

$(BUILD)/fuzzer: $(SOURCES) $(SUBJECTS) $(GENERATED).c $(HEADERS) $(shell find $(HOST) $(TRANSPORT) -name '*.h')
	clang $(LANGUAGE_FLAGS) -O1 -g $(SANITIZERS) $(COVERAGE) -Wl,--wrap=getaddrinfo -o $@ $(filter %.c,$^) -lprotobuf-c

$(GENERATED).c: $(PROTO)
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

# One file a run: clang-tidy 14 carries its model of va_list from one file into the next, and then reports falsely.
lint: $(GENERATED).c
	clang-format --dry-run -Werror $(SOURCES) $(HEADERS)
	printf '%s\n' $(SOURCES) | xargs -P 2 -I{} clang-tidy --quiet {} -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics

clean:
	$(RM) -r $(BUILD)
