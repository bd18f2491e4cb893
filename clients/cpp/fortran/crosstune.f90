! Tuned settings inside a Fortran program. Compile this file with the program's own compiler, and
! link libcrosstune. docs/look-up.md is the manual.
module crosstune
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: compiler_version, int32, int64
  implicit none
  private
  public :: crosstune_answer, crosstune_size
  public :: crosstune_look_up, crosstune_configure, crosstune_prepare, crosstune_wait

  !> One named size of a problem, as in crosstune_size("n", n).
  type :: crosstune_size
    private
    character(kind=c_char, len=64) :: name
    integer(c_long) :: value
  end type

  interface crosstune_size
    module procedure size_from_int32, size_from_int64
  end interface

  !> Each getter gives its fallback if the answer has no such setting, or not of that kind.
  type :: crosstune_answer
    !> False if there are no settings to give; note() then says why.
    logical :: found = .false.
    !> As a share of the best's performance; negative if it is not known.
    real(c_double) :: expected_loss = -1
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: integer => answer_integer
    procedure :: real => answer_real
    procedure :: text => answer_text
    procedure :: age_s => answer_age_s
    procedure :: match => answer_match
    procedure :: version => answer_version
    procedure :: platform => answer_platform
    procedure :: settings => answer_settings
    procedure :: from => answer_from
    procedure :: note => answer_note
    procedure :: json => answer_json
  end type

  type, bind(c) :: c_size
    type(c_ptr) :: name
    integer(c_long) :: value
  end type

  type, bind(c) :: c_answer
    integer(c_int) :: found = 0, variant = -1
    type(c_ptr) :: match = c_null_ptr, version = c_null_ptr, platform = c_null_ptr
    type(c_ptr) :: settings = c_null_ptr, from = c_null_ptr, measured_at = c_null_ptr
    real(c_double) :: expected_loss = -1
    type(c_ptr) :: note = c_null_ptr, json = c_null_ptr
  end type

  interface
    type(c_ptr) function c_look_up_on(platform, kernel, sizes, count) &
        bind(c, name="crosstune_look_up_on")
      import
      character(kind=c_char), intent(in) :: platform(*), kernel(*)
      type(c_size), intent(in) :: sizes(*)
      integer(c_int), value :: count
    end function

    integer(c_long) function c_integer(answer, name, fallback) bind(c, name="crosstune_integer")
      import
      type(c_ptr), value :: answer
      character(kind=c_char), intent(in) :: name(*)
      integer(c_long), value :: fallback
    end function

    real(c_double) function c_real(answer, name, fallback) bind(c, name="crosstune_real")
      import
      type(c_ptr), value :: answer
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: fallback
    end function

    type(c_ptr) function c_text(answer, name, fallback) bind(c, name="crosstune_text")
      import
      type(c_ptr), value :: answer, fallback
      character(kind=c_char), intent(in) :: name(*)
    end function

    real(c_double) function c_age_s(answer) bind(c, name="crosstune_age_s")
      import
      type(c_ptr), value :: answer
    end function

    type(c_ptr) function c_configure(option, value) bind(c, name="crosstune_configure")
      import
      character(kind=c_char), intent(in) :: option(*), value(*)
    end function

    subroutine c_prepare(kernel) bind(c, name="crosstune_prepare")
      import
      character(kind=c_char), intent(in) :: kernel(*)
    end subroutine

    integer(c_int) function c_wait(seconds) bind(c, name="crosstune_wait")
      import
      real(c_double), value :: seconds
    end function

    subroutine c_set_compiler(family, major) bind(c, name="crosstune_set_compiler")
      import
      character(kind=c_char), intent(in) :: family(*)
      integer(c_int), value :: major
    end subroutine

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  !> `kernel` is NAME, or NAME@HASH for one version. Sizes left out take the kernel's default.
  function crosstune_look_up(kernel, sizes, platform) result(answer)
    character(*), intent(in) :: kernel
    type(crosstune_size), intent(in), optional, target :: sizes(:)
    character(*), intent(in), optional :: platform
    type(crosstune_answer) :: answer
    type(c_size), allocatable :: list(:)
    character(:), allocatable :: named
    type(c_answer) :: found
    integer(c_int) :: count, i

    call name_compiler()
    count = 0
    if (present(sizes)) count = size(sizes)
    allocate (list(count))
    do i = 1, count
      list(i) = c_size(c_loc(sizes(i)%name(1:1)), sizes(i)%value)
    end do
    named = ""
    if (present(platform)) named = platform
    answer%handle = c_look_up_on(to_c(named), to_c(kernel), list, count)
    found = fields_of(answer)
    answer%found = found%found /= 0
    answer%expected_loss = found%expected_loss
  end function

  !> Takes the place of an environment variable. Returns "", or why it could not.
  function crosstune_configure(option, value) result(message)
    character(*), intent(in) :: option, value
    character(:), allocatable :: message
    message = from_c(c_configure(to_c(option), to_c(value)))
  end function

  !> Starts to refresh a kernel's settings, as its first look-up would.
  subroutine crosstune_prepare(kernel)
    character(*), intent(in) :: kernel
    call c_prepare(to_c(kernel))
  end subroutine

  !> Waits at most so long for the refreshes under way, and says whether they have ended.
  logical function crosstune_wait(seconds)
    real, intent(in) :: seconds
    crosstune_wait = c_wait(real(seconds, c_double)) /= 0
  end function

  integer function answer_integer(self, name, fallback)
    class(crosstune_answer), intent(in) :: self
    character(*), intent(in) :: name
    integer, intent(in) :: fallback
    integer(c_long) :: wide
    wide = c_integer(self%handle, to_c(name), int(fallback, c_long))
    answer_integer = fallback
    if (wide >= -huge(fallback) .and. wide <= huge(fallback)) answer_integer = int(wide)
  end function

  real(c_double) function answer_real(self, name, fallback)
    class(crosstune_answer), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: fallback
    answer_real = c_real(self%handle, to_c(name), fallback)
  end function

  function answer_text(self, name, fallback) result(text)
    class(crosstune_answer), intent(in) :: self
    character(*), intent(in) :: name, fallback
    character(:), allocatable :: text
    type(c_ptr) :: found
    found = c_text(self%handle, to_c(name), c_null_ptr)
    text = fallback
    if (c_associated(found)) text = from_c(found)
  end function

  real(c_double) function answer_age_s(self)
    class(crosstune_answer), intent(in) :: self
    answer_age_s = c_age_s(self%handle)
  end function

  function answer_match(self) result(text)
    class(crosstune_answer), intent(in) :: self
    character(:), allocatable :: text
    type(c_answer) :: fields
    fields = fields_of(self)
    text = from_c(fields%match)
  end function

  function answer_version(self) result(text)
    class(crosstune_answer), intent(in) :: self
    character(:), allocatable :: text
    type(c_answer) :: fields
    fields = fields_of(self)
    text = from_c(fields%version)
  end function

  function answer_platform(self) result(text)
    class(crosstune_answer), intent(in) :: self
    character(:), allocatable :: text
    type(c_answer) :: fields
    fields = fields_of(self)
    text = from_c(fields%platform)
  end function

  function answer_settings(self) result(text)
    class(crosstune_answer), intent(in) :: self
    character(:), allocatable :: text
    type(c_answer) :: fields
    fields = fields_of(self)
    text = from_c(fields%settings)
  end function

  function answer_from(self) result(text)
    class(crosstune_answer), intent(in) :: self
    character(:), allocatable :: text
    type(c_answer) :: fields
    fields = fields_of(self)
    text = from_c(fields%from)
  end function

  function answer_note(self) result(text)
    class(crosstune_answer), intent(in) :: self
    character(:), allocatable :: text
    type(c_answer) :: fields
    fields = fields_of(self)
    text = from_c(fields%note)
  end function

  function answer_json(self) result(text)
    class(crosstune_answer), intent(in) :: self
    character(:), allocatable :: text
    type(c_answer) :: fields
    fields = fields_of(self)
    text = from_c(fields%json)
  end function

  type(c_answer) function fields_of(answer)
    class(crosstune_answer), intent(in) :: answer
    type(c_answer), pointer :: found
    fields_of = c_answer()
    if (.not. c_associated(answer%handle)) return
    call c_f_pointer(answer%handle, found)
    fields_of = found
  end function

  pure type(crosstune_size) function size_from_int64(name, value) result(named)
    character(*), intent(in) :: name
    integer(int64), intent(in) :: value
    named%name = to_c(name(:min(len(name), len(named%name) - 1)))
    named%value = value
  end function

  pure type(crosstune_size) function size_from_int32(name, value) result(named)
    character(*), intent(in) :: name
    integer(int32), intent(in) :: value
    named = size_from_int64(name, int(value, int64))
  end function

  !> The compiler is part of the platform. Agents know GCC's Fortran compiler alone.
  subroutine name_compiler()
    character(*), parameter :: gcc = "GCC version ", version = compiler_version()
    integer :: major, i
    if (index(version, gcc) /= 1) return
    major = 0
    do i = len(gcc) + 1, index(version, ".") - 1
      major = 10*major + iachar(version(i:i)) - iachar("0")
    end do
    call c_set_compiler("gcc"//c_null_char, int(major, c_int))
  end subroutine

  pure function to_c(text)
    character(*), intent(in) :: text
    character(kind=c_char, len=len_trim(text) + 1) :: to_c
    to_c = trim(text)//c_null_char
  end function

  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ""
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [c_length(address)])
    if (size(letters) > 0) text = transfer(letters, repeat(" ", size(letters)))
  end function

end module
