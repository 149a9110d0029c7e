#include "discovery.h"

#include <errno.h>
#include <rdma/fi_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The oldest version that has all that we use. */
#define API_VERSION FI_VERSION(1, 9)
#define ORDER (FI_ORDER_RAR | FI_ORDER_RAS | FI_ORDER_RAW | FI_ORDER_WAW | FI_ORDER_WAS | FI_ORDER_SAW | FI_ORDER_SAS)

bool bj_ofi_is_hardware(const struct fi_info *info)
{
    return info->ep_attr->protocol == FI_PROTO_RDMA_CM_IB_RC || info->ep_attr->protocol == FI_PROTO_IWARP;
}

/* What hints cannot express. post.h and rail.c say why they need these. */
static bool can_serve(const struct fi_info *info)
{
    /* This one, which libfabric has deprecated, claims all that we ask but stalls a peer that sleeps between polls. */
    if (strcmp(info->fabric_attr->prov_name, "sockets") == 0) {
        return false;
    }
    const struct fi_domain_attr *domain = info->domain_attr;
    bool can_announce = domain->cq_data_size >= sizeof(uint64_t) && !(info->rx_attr->mode & FI_RX_CQ_DATA);
    bool key_holds_address = !(domain->mr_mode & FI_MR_PROV_KEY) && domain->mr_key_size >= sizeof(uint64_t);
    return (bj_ofi_is_hardware(info) || can_announce) && ((domain->mr_mode & FI_MR_VIRT_ADDR) || key_holds_address);
}

static bool matches(const struct fi_info *info, const char *provider)
{
    return can_serve(info) && strcmp(info->fabric_attr->prov_name, provider) == 0;
}

static void *duplicate(const union bj_address *address, size_t *bytes)
{
    void *copy = address == NULL ? NULL : malloc(sizeof *address);
    if (copy != NULL) {
        *bytes = address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
        memcpy(copy, address, *bytes);
    }
    return copy;
}

/* Any argument may be NULL, which leaves it open. Returns NULL if nothing fits. */
static struct fi_info *query(const char *provider, const union bj_address *source, const union bj_address *peer)
{
    struct fi_info *hints = bj_libfabric.dupinfo(NULL);
    if (hints == NULL) {
        return NULL;
    }
    hints->caps = FI_MSG | FI_RMA;
    hints->mode = FI_RX_CQ_DATA;
    hints->ep_attr->type = FI_EP_MSG;
    hints->tx_attr->msg_order = ORDER;
    hints->rx_attr->msg_order = ORDER;
    hints->domain_attr->threading = FI_THREAD_SAFE;
    hints->domain_attr->cq_data_size = sizeof(uint32_t);
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
    hints->fabric_attr->prov_name = provider == NULL ? NULL : strdup(provider);
    if (source != NULL) {
        hints->addr_format = source->any.sa_family == AF_INET ? FI_SOCKADDR_IN : FI_SOCKADDR_IN6;
    }
    hints->src_addr = duplicate(source, &hints->src_addrlen);
    hints->dest_addr = duplicate(peer, &hints->dest_addrlen);
    struct fi_info *found = NULL;
    int status = bj_libfabric.getinfo(API_VERSION, NULL, NULL, 0, hints, &found);
    bj_libfabric.freeinfo(hints);
    return status == 0 ? found : NULL;
}

static const struct fi_info *first_match(const struct fi_info *list, const char *provider)
{
    while (list != NULL && !matches(list, provider)) {
        list = list->next;
    }
    return list;
}

int bj_ofi_providers(char names[BJ_TEXT_BYTES], struct bj_error *error)
{
    int status = bj_ofi_load(error);
    if (status < 0) {
        return status;
    }
    names[0] = '\0';
    struct fi_info *list = query(NULL, NULL, NULL);
    for (const struct fi_info *info = list; info != NULL; info = info->next) {
        if (first_match(list, info->fabric_attr->prov_name) == info) {
            size_t used = strlen(names);
            snprintf(names + used, BJ_TEXT_BYTES - used, "%s%s", used == 0 ? "" : ", ", info->fabric_attr->prov_name);
        }
    }
    bj_libfabric.freeinfo(list);
    if (names[0] == '\0') {
        return bj_fail(error, ENODEV,
                       "libfabric offers no provider with connections and remote memory access; it must be version "
                       "1.9 or later, and FI_PROVIDER must not rule out tcp");
    }
    return 0;
}

int bj_ofi_check_provider(const char *provider, struct bj_error *error)
{
    struct fi_info *list = query(provider, NULL, NULL);
    bool exists = first_match(list, provider) != NULL;
    bj_libfabric.freeinfo(list);
    if (exists) {
        return 0;
    }
    char names[BJ_TEXT_BYTES];
    int status = bj_ofi_providers(names, error);
    return status < 0 ? status
                      : bj_fail(error, EINVAL, "libfabric has no usable provider named '%s' here; choose one of: %s",
                                provider, names);
}

int bj_ofi_describe(const char *provider, const union bj_address *source, const union bj_address *peer,
                    struct fi_info **info, struct bj_error *error)
{
    union bj_address any_port = *source;
    bj_address_set_port(&any_port, 0);
    struct fi_info *list = query(provider, &any_port, peer);
    const struct fi_info *match = first_match(list, provider);
    *info = match == NULL ? NULL : bj_libfabric.dupinfo(match);
    bj_libfabric.freeinfo(list);
    if (*info == NULL) {
        return bj_fail(error, EADDRNOTAVAIL,
                       "libfabric's provider %s has no device at %s%s%s; bluejay devices lists the addresses", provider,
                       bj_address_format(&any_port).text, peer == NULL ? "" : " that reaches ",
                       peer == NULL ? "" : bj_address_format(peer).text);
    }
    return 0;
}

/* Loopback is best, then IPv4, then IPv6. A link-local address names no interface to a peer. */
static int preference(const union bj_address *address)
{
    if (address->any.sa_family == AF_INET) {
        return address->v4.sin_addr.s_addr == htonl(INADDR_LOOPBACK) ? 3 : 2;
    }
    return address->any.sa_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(&address->v6.sin6_addr);
}

static void prefer_own_address(const char *provider, union bj_address *address)
{
    struct fi_info *list = query(provider, NULL, NULL);
    int best = 0;
    for (const struct fi_info *info = first_match(list, provider); info; info = first_match(info->next, provider)) {
        if (info->src_addr != NULL && (info->addr_format == FI_SOCKADDR_IN || info->addr_format == FI_SOCKADDR_IN6)) {
            union bj_address candidate = bj_address_copy(info->src_addr);
            if (preference(&candidate) > best) {
                best = preference(&candidate);
                *address = candidate;
            }
        }
    }
    bj_libfabric.freeinfo(list);
}

static int choose_loopback(union bj_address *address, struct bj_error *error)
{
    (void)error;
    *address = (union bj_address){.v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
    return 0;
}

static bool is_wildcard(const union bj_address *address)
{
    return address->any.sa_family == AF_INET ? address->v4.sin_addr.s_addr == htonl(INADDR_ANY)
                                             : IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

int bj_ofi_parse(const char *provider, const char *endpoint, union bj_address *address, struct bj_error *error)
{
    static const struct bj_address_rules rules = {
        .choose = choose_loopback,
        .refuses = is_wildcard,
        .refusal = "is a wildcard address, which no host can connect to; give the address of one interface",
    };
    int status = bj_address_read(endpoint, &rules, address, error);
    bool has_host = endpoint[0] != '\0' && (endpoint[0] != ':' || endpoint[1] == ':');
    if (status == 0 && !has_host) {
        uint16_t port = bj_address_port(address);
        prefer_own_address(provider, address);
        bj_address_set_port(address, port);
    }
    return status;
}
