/* An input's first byte picks the decoder, and the rest is for that. */
#include "check.h"
#include "targets.h"

static void as_text(void (*target)(char *), const uint8_t *data, size_t bytes)
{
    char *text = strndup((const char *)data, bytes);
    CHECK(text != NULL);
    target(text);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (bytes-- == 0) {
        return 0;
    }
    switch (*data++ % 5) {
    case 0:
        fuzz_reply(data, bytes);
        break;
    case 1:
        fuzz_ring(data, bytes);
        break;
    case 2:
        fuzz_hello(data, bytes);
        break;
    case 3:
        as_text(fuzz_settings, data, bytes);
        break;
    default:
        as_text(fuzz_endpoint, data, bytes);
    }
    return 0;
}
