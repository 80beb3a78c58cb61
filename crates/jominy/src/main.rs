use std::process::ExitCode;

/// It keeps freed pages for reuse. The system's allocator returns them, and a large table then waits on page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(jominy::run(std::env::args_os()))
}
