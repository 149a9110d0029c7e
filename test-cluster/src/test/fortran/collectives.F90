! Broadcast, allgather and every persistent collective, from the binding that USE_MPI or USE_MPI_F08 chooses, or else
! mpif.h. It reports, and passes its buffers, as bindings.F90 does. USE_MPIX is for Open MPI 4.

#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

#ifdef USE_MPIX
#define MPI_Alltoall_init MPIX_Alltoall_init
#define MPI_Alltoallv_init MPIX_Alltoallv_init
#define MPI_Alltoallw_init MPIX_Alltoallw_init
#define MPI_Bcast_init MPIX_Bcast_init
#define MPI_Allgather_init MPIX_Allgather_init
#define MPI_Allgatherv_init MPIX_Allgatherv_init
#endif

program collectives
#if defined(USE_MPI_F08)
  use mpi_f08
#ifdef USE_MPIX
  use mpi_f08_ext
#endif
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if !defined(USE_MPI) && !defined(USE_MPI_F08)
  include 'mpif.h'
#endif

  integer, parameter :: bcast = 1, allgather = 2, allgatherv = 3, alltoall = 4, alltoallv = 5, alltoallw = 6
  character(*), parameter :: names(6) = [character(10) :: &
    'bcast', 'allgather', 'allgatherv', 'alltoall', 'alltoallv', 'alltoallw']
  character(*), parameter :: kinds(3) = [character(9) :: 'broadcast', 'allgather', 'alltoall']
  integer, parameter :: kind_of(6) = [1, 2, 2, 3, 3, 3]
  integer, parameter :: gap = -1, room = 3000, ways_to_complete = 9, integer_bytes = storage_size(0) / 8

  integer, allocatable, volatile :: outgoing(:), incoming(:)
  integer, volatile :: sent, received
  integer, allocatable :: expected(:), counts(:), displacements(:), byte_displacements(:)
  HANDLE(MPI_Datatype), allocatable :: types(:)
  HANDLE(MPI_Request) :: requests(3)
  integer :: rank, ranks, form, code, root
  integer :: calls(3) = 0
  logical :: passed = .true., all_passed = .true.

  call MPI_Init(code)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, code)
  allocate (counts(ranks), displacements(ranks), byte_displacements(ranks), types(ranks))
  allocate (outgoing(room * ranks), incoming(room * ranks), expected(room * ranks))
  types = MPI_INTEGER

  do form = bcast, allgatherv
    call nonblocking()
  end do
  do form = bcast, alltoallw
    call persistent()
  end do

  do form = 1, size(kinds)
    if (rank == 0) print '(a, i0, 3a)', 'checked ', calls(form) * ranks, ' offloaded ', trim(kinds(form)), ' calls'
  end do
  call MPI_Finalize(code)
  if (.not. all_passed) error stop

contains

  pure integer function element(from, to, position)
    integer, intent(in) :: from, to, position
    element = ((sum(calls) * ranks + from) * ranks + merge(to, 0, form >= alltoall)) * 10000 + position
  end function

  ! The v and w forms get uneven blocks, with gaps and in descending order.
  subroutine prepare(in_place)
    logical, intent(in) :: in_place
    integer :: peer, i
    logical :: even
    even = any(form == [bcast, allgather, alltoall])
    outgoing = gap
    incoming = gap
    expected = gap
    do peer = 0, ranks - 1
      counts(peer + 1) = merge(room, 900 * mod(peer + merge(rank, 0, form > alltoall), 3), even)
      displacements(peer + 1) = room * merge(peer, ranks - 1 - peer, even)
      do i = 1, counts(peer + 1)
        if (form >= alltoall .or. peer == rank) outgoing(displacements(peer + 1) + i) = element(rank, peer, i)
        expected(displacements(peer + 1) + i) = element(peer, rank, i)
      end do
    end do
    byte_displacements = displacements * integer_bytes
    if (form == bcast) then
      expected = [(element(root, 0, i), i = 1, room), (gap, i = room + 1, size(expected))]
      if (rank == root) incoming = expected
    else if (in_place) then
      incoming = outgoing
    end if
  end subroutine

  subroutine post(send)
    integer, volatile :: send
    select case (form)
    case (bcast)
      call MPI_Ibcast(incoming(1), room, MPI_INTEGER, root, MPI_COMM_WORLD, requests(2), code)
    case (allgather)
      call MPI_Iallgather(send, room, MPI_INTEGER, incoming(1), room, MPI_INTEGER, MPI_COMM_WORLD, requests(2), code)
    case (allgatherv)
      call MPI_Iallgatherv(send, counts(rank + 1), MPI_INTEGER, incoming(1), counts, displacements, MPI_INTEGER, &
                           MPI_COMM_WORLD, requests(2), code)
    end select
  end subroutine

  subroutine init(send)
    integer, volatile :: send
    select case (form)
    case (bcast)
      call MPI_Bcast_init(incoming(1), room, MPI_INTEGER, root, MPI_COMM_WORLD, MPI_INFO_NULL, requests(2), code)
    case (allgather)
      call MPI_Allgather_init(send, room, MPI_INTEGER, incoming(1), room, MPI_INTEGER, &
                              MPI_COMM_WORLD, MPI_INFO_NULL, requests(2), code)
    case (allgatherv)
      call MPI_Allgatherv_init(send, counts(rank + 1), MPI_INTEGER, incoming(1), counts, displacements, MPI_INTEGER, &
                               MPI_COMM_WORLD, MPI_INFO_NULL, requests(2), code)
    case (alltoall)
      call MPI_Alltoall_init(send, room, MPI_INTEGER, incoming(1), room, MPI_INTEGER, &
                             MPI_COMM_WORLD, MPI_INFO_NULL, requests(2), code)
    case (alltoallv)
      call MPI_Alltoallv_init(send, counts, displacements, MPI_INTEGER, incoming(1), counts, displacements, &
                              MPI_INTEGER, MPI_COMM_WORLD, MPI_INFO_NULL, requests(2), code)
    case (alltoallw)
      call MPI_Alltoallw_init(send, counts, byte_displacements, types, incoming(1), counts, byte_displacements, &
                              types, MPI_COMM_WORLD, MPI_INFO_NULL, requests(2), code)
    end select
  end subroutine

  ! Where the rank's blocks begin in `outgoing`.
  integer function first()
    first = 1 + merge(0, displacements(rank + 1), form >= alltoall)
  end function

  subroutine check()
    passed = passed .and. code == MPI_SUCCESS .and. all(incoming == expected)
    calls(kind_of(form)) = calls(kind_of(form)) + 1
  end subroutine

  subroutine report(name)
    character(*), intent(in) :: name
    logical :: everywhere
    call MPI_Allreduce(passed, everywhere, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, code)
    if (rank == 0) print '(3a)', merge('passed', 'failed', everywhere), ' ', name
    all_passed = all_passed .and. everywhere
    passed = .true.
  end subroutine

  subroutine nonblocking()
    do root = 0, ranks - 1
      call prepare(mod(root, 2) == 1)
      if (mod(root, 2) == 1) then
        call post(MPI_IN_PLACE)
      else
        call post(outgoing(first()))
      end if
      call MPI_Wait(requests(2), MPI_STATUS_IGNORE, code)
      call check()
    end do
    call report('i' // trim(names(form)))
  end subroutine

  ! Returns how many of the three requests one of MPI's ways to wait and test has ended.
  integer function try_to_complete(way) result(ended)
    integer, intent(in) :: way
    integer :: which, indices(3)
    logical :: done
#ifdef USE_MPI_F08
    type(MPI_Status) :: status
#else
    integer :: status(MPI_STATUS_SIZE)
#endif
    done = .true.
    ended = 3
    select case (way)
    case (1)
      call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, code)
    case (2)
      call MPI_Testall(3, requests, done, MPI_STATUSES_IGNORE, code)
    case (3)
      call MPI_Waitany(3, requests, which, status, code)
      ended = 1
    case (4)
      call MPI_Testany(3, requests, which, done, status, code)
      ended = 1
    case (5)
      call MPI_Waitsome(3, requests, ended, indices, MPI_STATUSES_IGNORE, code)
    case (6)
      call MPI_Testsome(3, requests, ended, indices, MPI_STATUSES_IGNORE, code)
    case (7)
      call MPI_Wait(requests(2), status, code)
    case (8)
      call MPI_Test(requests(2), done, status, code)
    case (9)
      call MPI_Request_get_status(requests(2), done, status, code)
    end select
    if (.not. done) ended = 0
    if (done .and. way >= 7) then
      passed = passed .and. all(incoming == expected)
      call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, code)
    end if
  end function

  subroutine start_and_complete(way, in_place)
    integer, intent(in) :: way
    logical, intent(in) :: in_place
    HANDLE(MPI_Request) :: handle
    integer :: i, ended
    call prepare(in_place)
    handle = requests(2)
    sent = sum(calls)
    if (mod(way, 2) == 0) then
      call MPI_Startall(3, requests, code)
    else
      do i = 1, 3
        call MPI_Start(requests(i), code)
      end do
    end if
    ended = 0
    do while (ended < 3)
      ended = ended + try_to_complete(way)
    end do
    passed = passed .and. received == sent .and. requests(2) == handle
    call check()
  end subroutine

  ! It lies between two ordinary persistent requests.
  subroutine persistent()
    integer :: way
    root = ranks - 1
    call MPI_Recv_init(received, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, requests(1), code)
    call MPI_Send_init(sent, 1, MPI_INTEGER, mod(rank + 1, ranks), 0, MPI_COMM_WORLD, requests(3), code)
    call prepare(.false.)
    call init(outgoing(first()))
    do way = 1, ways_to_complete
      call start_and_complete(way, .false.)
    end do
    call MPI_Request_free(requests(2), code)
    call init(MPI_IN_PLACE)
    call start_and_complete(1, .true.)
    do way = 1, 3
      call MPI_Request_free(requests(way), code)
      passed = passed .and. requests(way) == MPI_REQUEST_NULL
    end do
    call report(trim(names(form)) // '_init')
  end subroutine

end program
