#!/usr/bin/env bash
# Run the working copy on a real Windows Python, under Wine on x86-64 Linux. The arguments are
# Python's: `-m pulpie_cli status`, or `-m pytest tests/library`.
#
# It needs micromamba, uv, and Debian's wine, wine64 and binutils-mingw-w64-x86-64. The first run
# fills build/wine; delete that to start again.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$root/build/wine

export WINEPREFIX=$folder/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
# Wine's C runtime lacks functions that numpy calls, so Microsoft's is used, from beside Python.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml,winedbg.exe='
export WINEPATH=Z:$folder/python/Library/bin PYTHONPATH=Z:$root

set_up() {
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder/python" --platform win-64 \
        --channel conda-forge python=3.11
    rm -rf "$folder/python/lib" # Wine would take it for Lib.
    uv pip install --quiet --target "$folder/python/Lib/site-packages" \
        --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
        --requirements "$root/pyproject.toml" --extra html2text --extra office --extra serve \
        --extra youtube pillow pytest trustme
    winecfg -v win10

    # Whatever is written in Rust needs this one function, which Wine 8 has under another name.
    local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    if [[ ! -e $library ]]; then
        echo 'EXPORTS ProcessPrng=advapi32.SystemFunction036' >"$folder/random.def"
        x86_64-w64-mingw32-as -o "$folder/empty.o" /dev/null
        x86_64-w64-mingw32-ld --shared -e 0 -o "$library" "$folder"/{empty.o,random.def}
    fi
    touch "$folder/.ready"
}

[[ -e $folder/.ready ]] || set_up >&2
exec wine "$folder/python/python.exe" "$@"
