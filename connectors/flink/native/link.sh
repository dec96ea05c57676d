#!/usr/bin/env bash
# Links the core and the shim, so that they need only glibc and libgcc:  link.sh FOLDER COMPILER SHIM_OBJECT OBJECT...
set -euo pipefail
folder=$1 compiler=$2 shim=$3
shift 3
objects=("$@")

# Debian's libz.a is not position-independent, and links only while none of it is exported.
link_core() {
  "$compiler" -shared -s -o "$folder/core.so" "${objects[@]}" -static-libstdc++ -pthread \
    -l:libboost_json.a -l:libboost_url.a -l:libboost_container.a -l:libssl.a -l:libcrypto.a -l:libz.a \
    -Wl,--version-script="$(dirname "$0")/core.map" -Wl,--exclude-libs,ALL -Wl,--gc-sections \
    -Wl,-z,nodelete -Wl,-z,defs -Wl,-soname,"$1"
}

mkdir -p "$folder"
link_core unnamed
name=libs2s-flink-$(sha256sum "$folder/core.so" | cut -c1-16).so
link_core "$name"
"$compiler" -shared -s -o "$folder/shim.so" "$shim" -Wl,--as-needed "$folder/core.so" -Wl,-rpath,\$ORIGIN
printf %s "$name" >"$folder/core.name"
