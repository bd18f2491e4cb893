! A tiled matrix transpose, to replace with your own kernel.
! Each parameter in kernel.json arrives as a macro.
module kernels
  implicit none
contains

  subroutine tiled_transpose(out, in, rows, columns)
    integer, intent(in) :: rows, columns
    real(8), intent(out) :: out(columns, rows)
    real(8), intent(in) :: in(rows, columns)
    integer :: top, left, i, j
    !$omp parallel do collapse(2) schedule(SCHEDULE)
    do top = 1, rows, TILE_ROWS
      do left = 1, columns, TILE_COLUMNS
        do i = top, min(top + TILE_ROWS - 1, rows)
          do j = left, min(left + TILE_COLUMNS - 1, columns)
            out(j, i) = in(i, j)
          end do
        end do
      end do
    end do
  end subroutine

  ! Every variant must give what this gives, so keep it plain.
  subroutine transpose_reference(out, in, rows, columns)
    integer, intent(in) :: rows, columns
    real(8), intent(out) :: out(columns, rows)
    real(8), intent(in) :: in(rows, columns)
    out = transpose(in)
  end subroutine

end module
