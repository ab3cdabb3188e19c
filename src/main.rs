//! The `tracesift` binary.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    tracesift::cli::main()
}

#[cfg(target_arch = "wasm32")]
fn main() {}
