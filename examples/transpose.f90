! Transposes a square matrix whose columns are spread over the ranks. It is plain MPI.
!
!     mpifort transpose.f90 -o transpose
!     bluejay run -n 4 -- ./transpose
program transpose_matrix
  use mpi_f08
  implicit none

  ! Each rank holds this many columns, and so sends every rank a square tile of this width.
  integer, parameter :: tile = 512

  integer, allocatable, asynchronous :: send(:, :, :), receive(:, :, :)
  type(MPI_Request) :: request
  integer :: rank, ranks, peer, right

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  allocate (send(tile, tile, 0:ranks - 1), receive(tile, tile, 0:ranks - 1))
  do peer = 0, ranks - 1
    send(:, :, peer) = transpose(tile_at(peer, rank))
  end do

  call MPI_Ialltoall(send, tile**2, MPI_INTEGER, receive, tile**2, MPI_INTEGER, MPI_COMM_WORLD, request)
  ! A real program computes here, while the tiles travel.
  call MPI_Wait(request, MPI_STATUS_IGNORE)

  right = 1
  do peer = 0, ranks - 1
    if (any(receive(:, :, peer) /= transpose(tile_at(rank, peer)))) right = 0
  end do
  call MPI_Allreduce(MPI_IN_PLACE, right, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '(4(a, i0), a)', &
    'Transposed a ', tile * ranks, ' x ', tile * ranks, ' matrix: right on ', right, ' of ', ranks, ' ranks.'
  call MPI_Finalize()
  if (right /= ranks) error stop

contains

  ! A tile of the original matrix, whose elements are numbered column by column.
  function tile_at(tile_row, tile_column) result(values)
    integer, intent(in) :: tile_row, tile_column
    integer, allocatable :: values(:, :)
    integer :: row, column
    allocate (values(tile, tile))
    do concurrent(row=1:tile, column=1:tile)
      values(row, column) = (tile_column * tile + column - 1) * tile * ranks + tile_row * tile + row
    end do
  end function

end program
