# shellcheck shell=bash
# What the scripts beside this one need installed. They source it from the project's root.

target=$(mkdir -p "${CARGO_TARGET_DIR:-target}" && cd "${CARGO_TARGET_DIR:-target}" && pwd)
windows=x86_64-pc-windows-gnu

# Builds the program with the features of the Python extension too, so that a wheel compiles no crate again.
build_program() {
  cargo build --package jominy --package jominy-python --bin jominy "$@"
}

# Installs Debian packages.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalent of these Debian packages, then run this again: $*" >&2
    exit 1
  fi
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" apt-get install -y -q --no-install-recommends "$@"
}

# Enters the virtual environment in a folder, with one of pyproject.toml's dependency groups installed.
use_python() {
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  [[ -d $1 ]] || python3 -m venv "$1"
  # shellcheck source=/dev/null
  source "$1/bin/activate"
  pip install -q 'pip>=25.1'
  pip install -q --group "$2"
}

# conda-forge's Rust, which comes with the source of its standard library and a linker for glibc 2.17.
use_release_toolchain() {
  if [[ ! -x $target/toolchain/bin/cargo ]]; then
    command -v micromamba >/dev/null || { echo "Install micromamba, then run this again." >&2 && exit 1; }
    local rust
    rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    micromamba create -q -y -p "$target/toolchain" --override-channels -c conda-forge \
      "rust=$rust" "rust-src=$rust" sysroot_linux-64=2.17
  fi
  export PATH=$target/toolchain/bin:$PATH
}

# Runs a build for Windows. That Rust has no standard library for it, so one is compiled along.
for_windows() (
  command -v x86_64-w64-mingw32-gcc >/dev/null || install_packages gcc-mingw-w64-x86-64
  use_release_toolchain
  RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind "$@" --locked --release --target $windows
)
