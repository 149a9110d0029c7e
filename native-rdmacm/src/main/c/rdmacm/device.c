#include "device.h"

#include "address.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>

struct size_text {
    char text[32];
};

static int stop_blocking(int fd)
{
    return fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

int bj_open_event_channel(struct rdma_event_channel **channel, struct bj_error *error)
{
    /* Some versions of librdmacm complain on standard error when there is no device, so ask libibverbs first. */
    int count = 0;
    struct ibv_device **devices = ibv_get_device_list(&count);
    if (devices != NULL) {
        ibv_free_device_list(devices);
    }
    if (devices == NULL || count == 0) {
        return bj_fail(error, ENODEV, "this machine has no RDMA device");
    }
    *channel = rdma_create_event_channel();
    if (*channel == NULL) {
        return bj_fail(error, errno, "cannot open /dev/infiniband/rdma_cm: %m; is the module rdma_ucm loaded?");
    }
    stop_blocking((*channel)->fd);
    return 0;
}

static bool join_epoll(int epoll_fd, int fd)
{
    return stop_blocking(fd) == 0 && bj_epoll_add(epoll_fd, fd, EPOLLIN, NULL);
}

/* Returns false and sets errno on failure. */
static bool acquire(struct bj_device *device, struct rdma_cm_id *id, int epoll_fd)
{
    union bj_address address = bj_address_copy(rdma_get_local_addr(id));
    bj_address_set_port(&address, 0);
    if (rdma_create_id(id->channel, &device->holder, NULL, RDMA_PS_TCP) != 0 ||
        rdma_bind_addr(device->holder, &address.any) != 0) {
        return false;
    }
    errno = ibv_query_device(device->context, &device->limits);
    if (errno != 0) {
        return false;
    }
    device->domain = ibv_alloc_pd(device->context);
    if (device->domain == NULL) {
        return false;
    }
    device->completions = ibv_create_comp_channel(device->context);
    return device->completions != NULL && join_epoll(epoll_fd, device->completions->fd) &&
           join_epoll(epoll_fd, device->context->async_fd);
}

static int open_device(struct bj_device *device, struct rdma_cm_id *id, struct bj_rail *rail, struct bj_error *error)
{
    device->context = id->verbs;
    device->name = ibv_get_device_name(id->verbs->device);
    if (!acquire(device, id, rail->epoll_fd)) {
        int status = bj_fail(error, errno, "cannot open %s: %m", device->name);
        bj_device_close(device);
        return status;
    }
    rail->region_bytes = device->limits.max_mr_size;
    return 0;
}

int bj_device_choose(struct bj_device *device, struct rdma_cm_id *id, struct bj_rail *rail, struct bj_error *error)
{
    if (device->context != NULL && device->context != id->verbs) {
        return bj_fail(error, EXDEV, "that address needs the device %s, but this rail is on %s",
                       ibv_get_device_name(id->verbs->device), device->name);
    }
    int status = device->context == NULL ? open_device(device, id, rail, error) : 0;
    return status < 0 ? status : bj_device_query_port(device, id, &(struct ibv_port_attr){0}, error);
}

void bj_device_leave_epoll(struct bj_device *device, int epoll_fd)
{
    epoll_ctl(epoll_fd, EPOLL_CTL_DEL, device->completions->fd, NULL);
    epoll_ctl(epoll_fd, EPOLL_CTL_DEL, device->context->async_fd, NULL);
}

void bj_device_close(struct bj_device *device)
{
    if (device->completions != NULL) {
        ibv_destroy_comp_channel(device->completions);
    }
    if (device->domain != NULL) {
        ibv_dealloc_pd(device->domain);
    }
    if (device->holder != NULL) {
        rdma_destroy_id(device->holder);
    }
    *device = (struct bj_device){0};
}

int bj_device_query_port(const struct bj_device *device, const struct rdma_cm_id *id, struct ibv_port_attr *port,
                         struct bj_error *error)
{
    int code = ibv_query_port(device->context, id->port_num, port);
    if (code != 0) {
        return bj_device_fail(device, code, "query the port", error);
    }
    if (port->state != IBV_PORT_ACTIVE) {
        return bj_fail(error, ENETDOWN, "port %d of %s is not active (%s); check its link", id->port_num, device->name,
                       ibv_port_state_str(port->state));
    }
    return 0;
}

static struct size_text format_size(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    int unit = 0;
    for (; bytes >= 1024; bytes /= 1024) {
        amount /= 1024;
        unit++;
    }
    struct size_text formatted;
    snprintf(formatted.text, sizeof formatted.text, "%.4g %s", amount, units[unit]);
    return formatted;
}

int bj_device_fail(const struct bj_device *device, int code, const char *action, struct bj_error *error)
{
    /* The kernel answers ENOMEM past the limit, but EPERM when the limit is zero. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
        code == (limit.rlim_cur == 0 ? EPERM : ENOMEM)) {
        return bj_fail(error, ENOMEM, "cannot %s on %s: the locked-memory limit is %s; raise it with ulimit -l", action,
                       device->name, format_size(limit.rlim_cur).text);
    }
    return bj_fail(error, code, "cannot %s on %s: %s", action, device->name, strerror(code));
}

/*
 * Since Linux 5.12 fork() copies pinned pages for the child, so the parent keeps those that the device knows.
 * ibv_fork_init is not called for older kernels: it takes whole pages, with the program's other data on them, away
 * from the child. RDMAV_FORK_SAFE=1 turns it on for those who want that.
 */
int bj_device_register(struct bj_device *device, void *address, size_t bytes, unsigned access, struct ibv_mr **pinned,
                       struct bj_error *error)
{
    *pinned = ibv_reg_mr(device->domain, address, bytes, access);
    if (*pinned != NULL) {
        return 0;
    }
    int code = errno;
    if (code == EFAULT) {
        return bj_fail(error, code, "cannot register %s on %s: part of it is not mapped, or %s",
                       format_size(bytes).text, device->name,
                       access & IBV_ACCESS_LOCAL_WRITE
                           ? "is read-only, or is a shared mapping of a file"
                           : "is a shared read-only mapping, which needs Linux 6.2; map it privately");
    }
    char action[64];
    snprintf(action, sizeof action, "register %s", format_size(bytes).text);
    return bj_device_fail(device, code, action, error);
}
