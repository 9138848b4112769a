# The language servers and compilers of tests/lsp.
from_npm "tsc" typescript@7
from_npm "typescript-language-server" typescript-language-server@5 typescript@5
from_npm "pyright-langserver pyright" pyright@1
from_conda "gopls go" gopls go-nocgo

# Debian's clangd and rust-analyzer share one LLVM. A Rust program on PATH may be rustup's stub, which only fails.
command -v clangd >/dev/null || from_apt clangd-22 clangd-22
RUSTUP_AUTO_INSTALL=0 rust-analyzer --version >/dev/null 2>&1 || from_apt /usr/bin/rust-analyzer rust-web-analyzer rust-web-src
RUSTUP_AUTO_INSTALL=0 cargo --version >/dev/null 2>&1 || from_conda "cargo rustc" rust=1.96
hash -r
from_apt cargo cargo-web

from_conda "jdtls" jdtls=1.57
from_conda "lua-language-server lua" lua-language-server=3 lua=5.4
from_npm "intelephense" intelephense@1
from_apt php php-cli
from_apt javac default-jdk-headless
from_apt mvn maven
