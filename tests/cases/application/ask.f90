! As ask.c.
program ask
  use crosstune
  implicit none
  character(100) :: kernel, word
  integer :: n
  real :: seconds
  logical :: ended
  type(crosstune_answer) :: answer

  call get_command_argument(1, kernel)
  call get_command_argument(2, word)
  read (word, *) n
  call get_command_argument(3, word)
  read (word, *) seconds
  call crosstune_prepare(kernel)
  ended = crosstune_wait(seconds)
  answer = crosstune_look_up(kernel, [crosstune_size("n", n)])
  print '(a, "|", a, "|", i0, "|", a, "|", a)', answer%match(), answer%platform(), &
    answer%integer("P", -1), answer%text("Q", "?"), answer%note()
end program
