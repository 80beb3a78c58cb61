use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(jominy::run(std::env::args_os()))
}
