/* Endpoints, which a host reads from its settings and from its server's welcome. */
#include "rdmacm/endpoint.h"
#include "check.h"
#include "local/handshake.h"
#include "rdmacm/discovery.h"
#include "targets.h"

#include <errno.h>
#include <netdb.h>

int __real_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints, struct addrinfo **results);

/* Made-up names must never reach a name server. */
int __wrap_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints, struct addrinfo **results)
{
    struct addrinfo numeric = *hints;
    numeric.ai_flags |= AI_NUMERICHOST;
    return __real_getaddrinfo(host, port, &numeric, results);
}

/* The answer must not depend on the machine's devices. */
int bj_rdmacm_discover(union bj_address *address, struct bj_error *outcome)
{
    (void)address;
    return bj_fail(outcome, ENODEV, "there is no RDMA device");
}

static void check_ip_endpoint(const char *text)
{
    union bj_address address;
    struct bj_error error = {""};
    if (bj_rdmacm_parse(text, &address, &error) != 0) {
        CHECK(error.text[0] != '\0');
        return;
    }
    struct bj_address_text formatted = bj_address_format(&address);
    union bj_address again;
    CHECK(bj_rdmacm_parse(formatted.text, &again, &error) == 0);
    CHECK(bj_address_port(&again) == bj_address_port(&address));
    CHECK(strcmp(bj_address_format(&again).text, formatted.text) == 0);
}

static void check_local_endpoint(const char *text)
{
    struct sockaddr_un address;
    struct bj_error error = {""};
    int bytes = bj_local_address(text, &address, &error);
    if (bytes < 0) {
        CHECK(bytes == -EINVAL && error.text[0] != '\0');
        return;
    }
    CHECK((size_t)bytes <= sizeof address && address.sun_path[0] == '\0');
    CHECK(memcmp((const char *)&address + bytes - strlen(text), text, strlen(text)) == 0);
}

void fuzz_endpoint(char *text)
{
    check_ip_endpoint(text);
    check_local_endpoint(text);
}
