# The compiler and libraries that `scripts/package tarball` builds with.
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=12
  - sysroot_linux-64=2.28
  - cli11=2.4
  - eigen=3.4
  - fmt=9.1
  - libboost-headers=1.82
  - libopenssl-static=3.5
  - libsqlite
  - libutf8proc=2.11
  - nlohmann_json=3.11
  - papi
  - patchelf
  - spdlog=1.11
  - zlib
