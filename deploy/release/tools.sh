# shellcheck shell=bash
# The cross-compilers. Source this from the project's root. It keeps what it fetches in $tools.

targets=(x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu aarch64-apple-darwin)
tools=${XDG_CACHE_HOME:-$HOME/.cache}/queens-tools

has_standard_libraries() {
  local target
  for target in "${targets[@]}"; do
    [[ -d $(rustc --print target-libdir --target "$target" 2>/dev/null) ]] || return 1
  done
}

# Puts a Rust on the PATH that has a standard library for every target. From conda-forge it takes the
# oldest that Cargo.toml allows, so a build with it also shows that this minimum is true.
use_cross_rust() {
  local version libraries=("${targets[@]/#/rust-std-}")
  version=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
  if has_standard_libraries; then
    return
  elif command -v micromamba >/dev/null; then
    PATH=$tools/rust-$version/bin:$PATH
    has_standard_libraries || micromamba create --yes --quiet --prefix "$tools/rust-$version" \
      --channel conda-forge --no-deps rust="$version" "${libraries[@]/%/=$version}"
    hash -r
  elif command -v rustup >/dev/null; then
    rustup target add "${targets[@]}"
  else
    echo "error: Rust has no standard library for some of ${targets[*]}: install rustup or micromamba" >&2
    return 2
  fi
}

# Puts cargo-zigbuild on the PATH. Zig compiles the C of SQLite and ring, and links, for every target.
use_zig() {
  if [[ ! -x $tools/zig/bin/pip ]] && ! python3 -m venv "$tools/zig"; then
    echo "error: Zig is fetched with Python: install python3 and its venv module" >&2
    return 2
  fi
  "$tools/zig/bin/pip" install --quiet --disable-pip-version-check cargo-zigbuild==0.24.1 ziglang==0.17.1
  PATH=$tools/zig/bin:$PATH
}
