#!/bin/sh
# Writes the wheel, the portable archive and the .deb to build/dist. All come from build/package.
set -eu
cd "$(dirname "$0")/../.."
tools=$PWD/build/packagers
tree=$PWD/build/package
dist=$PWD/build/dist

if [ ! -e "$tools/installed" ]; then
    echo "Installing with pip, into build/packagers: scikit-build-core wheel"
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet 'scikit-build-core==1.2.1' 'wheel==0.48.0'
    touch "$tools/installed"
fi

rm -rf "$dist"
CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)} \
    "$tools/bin/pip" wheel --quiet --no-build-isolation --no-deps --wheel-dir "$dist" \
    --config-settings build-dir="$tree" .
if grep 'NO NOTICE' "$tree/portable/share/doc/torchdig/third-party/README" >&2; then
    rm -r "$dist"
    exit 1
fi

# The newest glibc symbol in use decides which systems can run it.
glibc=$(objdump -p "$tree/portable/bin/torchdig" "$tree/portable/libexec/torchdig/"* |
    sed -n 's/.* GLIBC_2\.\([0-9]*\).*/\1/p' | sort -n | tail -n 1)
machine=$(uname -m)
"$tools/bin/wheel" tags --remove --platform-tag "manylinux_2_${glibc}_$machine" "$dist"/*.whl >/dev/null

name=$("$tree/torchdig" --version | tr ' ' -)-linux-$machine
tar -C "$tree" --sort=name --owner=0 --group=0 --numeric-owner --transform "s/^portable/$name/" \
    -czf "$dist/$name.tar.gz" portable

cpack --config "$tree/CPackConfig.cmake" -B "$tree/cpack" >/dev/null
mv "$tree"/cpack/*.deb "$dist"
ls -1 build/dist/*
