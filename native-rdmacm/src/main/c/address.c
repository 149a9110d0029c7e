#include "address.h"

#include "support.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

union bj_address bj_address_copy(const struct sockaddr *source)
{
    union bj_address address = {.v6 = {0}};
    memcpy(&address, source, source->sa_family == AF_INET ? sizeof address.v4 : sizeof address.v6);
    return address;
}

uint16_t bj_address_port(const union bj_address *address)
{
    return ntohs(address->any.sa_family == AF_INET ? address->v4.sin_port : address->v6.sin6_port);
}

void bj_address_set_port(union bj_address *address, uint16_t port)
{
    *(address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port) = htons(port);
}

bool bj_address_hosts_differ(union bj_address one, union bj_address other)
{
    bj_address_set_port(&one, 0);
    bj_address_set_port(&other, 0);
    return strcmp(bj_address_format(&one).text, bj_address_format(&other).text) != 0;
}

struct bj_address_text bj_address_format(const union bj_address *address)
{
    char host[64] = "?";
    getnameinfo(&address->any, sizeof *address, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    struct bj_address_text formatted;
    unsigned port = bj_address_port(address);
    if (port == 0) {
        snprintf(formatted.text, sizeof formatted.text, "%s", host);
    } else {
        snprintf(formatted.text, sizeof formatted.text, address->any.sa_family == AF_INET ? "%s:%u" : "[%s]:%u", host,
                 port);
    }
    return formatted;
}

/* Returns the text of the port, which may be empty, or NULL if the endpoint has neither form. */
static const char *split(const char *endpoint, char host[NI_MAXHOST])
{
    bool bracketed = endpoint[0] == '[';
    bool bare_ipv6 = !bracketed && strchr(endpoint, ':') != strrchr(endpoint, ':');
    const char *start = bracketed ? endpoint + 1 : endpoint;
    size_t length = bare_ipv6 ? strlen(start) : strcspn(start, bracketed ? "]" : ":");
    const char *rest = start + length;
    if (length >= NI_MAXHOST || (bracketed && *rest++ != ']')) {
        return NULL;
    }
    memcpy(host, start, length);
    host[length] = '\0';
    if (*rest == ':') {
        return rest + 1;
    }
    return *rest == '\0' ? rest : NULL;
}

/* Both ends prefer IPv4, so that they agree on a name that has addresses of both kinds. */
static int resolve(const char *host, const struct bj_address_rules *rules, union bj_address *address,
                   struct bj_error *error)
{
    struct addrinfo *results = NULL;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &results);
    if (status != 0) {
        return bj_fail(error, EINVAL, "cannot resolve '%.128s': %s", host, gai_strerror(status));
    }
    address->any.sa_family = AF_UNSPEC;
    for (struct addrinfo *result = results; result && address->any.sa_family != AF_INET; result = result->ai_next) {
        union bj_address candidate = bj_address_copy(result->ai_addr);
        bool better = address->any.sa_family == AF_UNSPEC || result->ai_family == AF_INET;
        if (better && !rules->refuses(&candidate)) {
            *address = candidate;
        }
    }
    freeaddrinfo(results);
    if (address->any.sa_family == AF_UNSPEC) {
        return bj_fail(error, EADDRNOTAVAIL, "%.128s %s", host, rules->refusal);
    }
    return 0;
}

int bj_address_read(const char *endpoint, const struct bj_address_rules *rules, union bj_address *address,
                    struct bj_error *error)
{
    char host[NI_MAXHOST];
    const char *digits = split(endpoint, host);
    if (digits == NULL) {
        return bj_fail(error, EINVAL, "'%.128s' is neither HOST:PORT nor [IPV6]:PORT", endpoint);
    }
    unsigned long port = strtoul(digits, NULL, 10);
    if (digits[strspn(digits, "0123456789")] != '\0' || port > UINT16_MAX) {
        return bj_fail(error, EINVAL, "the port '%.32s' is no number from 0 to 65535", digits);
    }
    int status = host[0] == '\0' ? rules->choose(address, error) : resolve(host, rules, address, error);
    if (status == 0) {
        bj_address_set_port(address, (uint16_t)port);
    }
    return status;
}
