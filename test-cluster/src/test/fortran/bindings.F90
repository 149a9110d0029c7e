! All six calls from one of MPI's Fortran bindings: mpif.h, or the module that USE_MPI or USE_MPI_F08 chooses.
! Like the C cases, it prints "passed NAME" or "failed NAME" for each, and at the end how many calls it checked.
!
! mpif.h has no interfaces, so gfortran wants one type and rank for each argument of a routine. Buffers are therefore
! passed by their first element, which is an integer scalar as MPI_IN_PLACE and MPI_BOTTOM are.

#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

program bindings
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if !defined(USE_MPI) && !defined(USE_MPI_F08)
  include 'mpif.h'
#endif

  character(*), parameter :: names(6) = [character(10) :: &
    'ialltoall', 'ialltoallv', 'ialltoallw', 'alltoall', 'alltoallv', 'alltoallw']
  integer, parameter :: gap = -1, integer_bytes = storage_size(0) / 8

  ! Volatile, since MPI_BOTTOM and non-blocking calls reach them behind the compiler's back.
  integer, allocatable, volatile :: outgoing(:), incoming(:)
  integer, allocatable :: expected(:), counts(:), displacements(:), byte_displacements(:)
  HANDLE(MPI_Datatype), allocatable :: send_types(:), receive_types(:)
  HANDLE(MPI_Request) :: request
  integer :: rank, ranks, form, code, provided
  integer :: calls = 0
  logical :: all_passed = .true.

#ifdef USE_MPI
  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, code)
#else
  call MPI_Init(code)
  call MPI_Query_thread(provided, code)
#endif
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, code)
  allocate (counts(ranks), displacements(ranks), byte_displacements(ranks), send_types(ranks), receive_types(ranks))

  do form = 1, size(names)
    call with_two_buffers()
    call in_place()
    call from_bottom()
    call with_a_negative_count()
  end do
  do form = 1, 3
    call on_a_communicator_freed_at_once()
  end do
#ifdef USE_MPI_F08
  form = 1
  call without_ierror()
#endif

  if (rank == 0) print '(a, i0, a)', 'checked ', calls * ranks, ' offloaded alltoall calls'
  call MPI_Finalize(code)
  if (.not. all_passed) error stop

contains

  pure integer function element(from, to, position)
    integer, intent(in) :: from, to, position
    element = ((calls * ranks + from) * ranks + to) * 10000 + position
  end function

  ! The v and w forms get uneven blocks, with gaps and in descending order.
  subroutine prepare()
    integer :: peer, i
    logical :: even
    even = mod(form, 3) == 1
    do peer = 0, ranks - 1
      counts(peer + 1) = merge(1000, 300 * mod(rank + peer, 3), even)
      displacements(peer + 1) = 1000 * merge(peer, ranks - 1 - peer, even)
    end do
    byte_displacements = displacements * integer_bytes
    send_types = MPI_INTEGER
    receive_types = MPI_INTEGER
    expected = [(gap, i = 1, 1000 * ranks)]
    outgoing = expected
    incoming = expected
    do peer = 0, ranks - 1
      do i = 1, counts(peer + 1)
        outgoing(displacements(peer + 1) + i) = element(rank, peer, i)
        expected(displacements(peer + 1) + i) = element(peer, rank, i)
      end do
    end do
  end subroutine

  subroutine post(send, receive, comm)
    integer, volatile :: send, receive
    HANDLE(MPI_Comm), intent(in) :: comm
    request = MPI_REQUEST_NULL
    code = -1
    select case (form)
    case (1)
      call MPI_Ialltoall(send, counts(1), send_types(1), receive, counts(1), receive_types(1), comm, request, code)
    case (2)
      call MPI_Ialltoallv(send, counts, displacements, send_types(1), &
                          receive, counts, displacements, receive_types(1), comm, request, code)
    case (3)
      call MPI_Ialltoallw(send, counts, byte_displacements, send_types, &
                          receive, counts, byte_displacements, receive_types, comm, request, code)
    case (4)
      call MPI_Alltoall(send, counts(1), send_types(1), receive, counts(1), receive_types(1), comm, code)
    case (5)
      call MPI_Alltoallv(send, counts, displacements, send_types(1), &
                         receive, counts, displacements, receive_types(1), comm, code)
    case (6)
      call MPI_Alltoallw(send, counts, byte_displacements, send_types, &
                         receive, counts, byte_displacements, receive_types, comm, code)
    end select
  end subroutine

  subroutine report(how, passed_here)
    character(*), intent(in) :: how
    logical, intent(in) :: passed_here
    logical :: passed
    call MPI_Allreduce(passed_here, passed, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, code)
    if (rank == 0) print '(5a)', merge('passed', 'failed', passed), ' ', trim(names(form)), '_', how
    all_passed = all_passed .and. passed
  end subroutine

  ! Each call takes the next of MPI's ways to wait and test.
  subroutine complete()
    HANDLE(MPI_Request) :: requests(1)
    integer :: which, indices(1)
    logical :: done
    requests = request
    do while (requests(1) /= MPI_REQUEST_NULL .and. code == MPI_SUCCESS)
      select case (mod(calls, 10))
      case (0)
        call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, code)
      case (1)
        call MPI_Waitany(1, requests, which, MPI_STATUS_IGNORE, code)
      case (2)
        call MPI_Waitsome(1, requests, which, indices, MPI_STATUSES_IGNORE, code)
      case (3)
        call MPI_Test(requests(1), done, MPI_STATUS_IGNORE, code)
      case (4)
        call MPI_Testall(1, requests, done, MPI_STATUSES_IGNORE, code)
      case (5)
        call MPI_Testany(1, requests, which, done, MPI_STATUS_IGNORE, code)
      case (6)
        call MPI_Testsome(1, requests, which, indices, MPI_STATUSES_IGNORE, code)
      case default
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE, code)
      end select
    end do
  end subroutine

  subroutine finish(how)
    character(*), intent(in) :: how
    if (code == MPI_SUCCESS) call complete()
    calls = calls + 1
    call report(how, code == MPI_SUCCESS .and. all(incoming == expected))
  end subroutine

  subroutine with_two_buffers()
    call prepare()
    call post(outgoing(1), incoming(1), MPI_COMM_WORLD)
    call finish('with_two_buffers')
  end subroutine

  subroutine in_place()
    call prepare()
    incoming = outgoing
    send_types = MPI_DATATYPE_NULL
    call post(MPI_IN_PLACE, incoming(1), MPI_COMM_WORLD)
    call finish('in_place')
  end subroutine

  subroutine make_absolute(first, types)
    integer, volatile :: first
    HANDLE(MPI_Datatype), intent(out) :: types(:)
    integer(MPI_ADDRESS_KIND) :: address(1)
    call MPI_Get_address(first, address(1), code)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, types(1), code)
    call MPI_Type_commit(types(1), code)
    types = types(1)
  end subroutine

  subroutine from_bottom()
    call prepare()
    call make_absolute(outgoing(1), send_types)
    call make_absolute(incoming(1), receive_types)
    call post(MPI_BOTTOM, MPI_BOTTOM, MPI_COMM_WORLD)
    call finish('from_bottom')
    call MPI_Type_free(send_types(1), code)
    call MPI_Type_free(receive_types(1), code)
  end subroutine

  subroutine with_a_negative_count()
    HANDLE(MPI_Comm) :: comm
    integer :: class, status
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, code)
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN, code)
    call prepare()
    counts = -1
    call post(outgoing(1), incoming(1), comm)
    call MPI_Error_class(code, class, status)
    call MPI_Comm_free(comm, code)
    call report('with_a_negative_count', class == MPI_ERR_COUNT)
  end subroutine

  subroutine on_a_communicator_freed_at_once()
    HANDLE(MPI_Comm) :: comm
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, code)
    call prepare()
    call post(outgoing(1), incoming(1), comm)
    call MPI_Comm_free(comm, code)
    if (comm /= MPI_COMM_NULL) code = MPI_ERR_COMM
    call finish('on_a_communicator_freed_at_once')
  end subroutine

#ifdef USE_MPI_F08
  subroutine without_ierror()
    call prepare()
    call MPI_Ialltoall(outgoing, counts(1), MPI_INTEGER, incoming, counts(1), MPI_INTEGER, MPI_COMM_WORLD, request)
    call finish('without_ierror')
  end subroutine
#endif

end program
