/* Apart from the providers, so that asking for a trait links and loads none of them. */
#include "transport.h"

#include <string.h>

struct bj_traits bj_transport_traits(const char *address)
{
    size_t length = strcspn(address, "+:");
#define TRANSPORT(name, ...)                                                                                           \
    if (length == strlen(#name) && strncmp(address, #name, length) == 0) {                                             \
        return (struct bj_traits){__VA_ARGS__};                                                                        \
    }
#include "transports.def"
    return (struct bj_traits){0};
}
