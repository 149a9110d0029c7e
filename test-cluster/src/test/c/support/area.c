#include "area.h"

#include <sys/mman.h>

unsigned char *map_area(void *address, size_t bytes, int flags)
{
    void *area = mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    REQUIRE(area != MAP_FAILED);
    return area;
}

struct exchange exchange_in(unsigned char *send, unsigned char *receive)
{
    REQUIRE(world_size() * AREA_BLOCK_BYTES + 2 * GUARD_BYTES < AREA_BYTES);
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, AREA_BLOCK_BYTES, layout_basic(MPI_BYTE, 1));
    exchange.send.memory = send;
    exchange.receive.memory = receive;
    return exchange;
}
