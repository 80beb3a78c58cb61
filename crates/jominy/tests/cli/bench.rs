//! A scratch folder to run the program in, and simulated tables to give it.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub struct Bench(tempfile::TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// Without the byte-order mark that a CSV gets for Excel's sake.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap().trim_start_matches('\u{feff}').to_owned()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is split at spaces, except inside double quotes.
    pub fn command(&self, line: &str) -> Command {
        let parts = line.split('"').enumerate();
        let arguments =
            parts.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        let mut command = Command::new(env!("CARGO_BIN_EXE_jominy"));
        command.args(arguments).current_dir(self.0.path()).env("LANGUAGE", "en").env("LC_ALL", "en_GB.UTF-8");
        // Simulated columns have names such as `noise`. The tests of roles take this away again.
        command.env("JOMINY_YES", "1");
        command
    }

    /// The standard output of a command that must succeed.
    pub fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "jominy {line}\n{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// The message of a command that must be refused: one error with a hint, no result and no new file.
    pub fn refusal(&self, line: &str) -> String {
        let before = self.files();
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert!(matches!(status.code(), Some(1 | 2)) && stdout.is_empty(), "jominy {line}: {status}\n{message}");
        assert!(message.starts_with("error: ") && message.contains("\n  hint: "), "jominy {line}\n{message}");
        assert_eq!(self.files(), before, "jominy {line} left a file");
        message
    }
}

/// One of the project's real example tables.
pub fn example(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data").join(name)).unwrap()
}

/// Evenly spread values between 0 and 1; each `stream` is unrelated to the others.
pub fn uniform(stream: usize, row: usize) -> f64 {
    (jominy_base::Seed::new(7).index(stream).index(row).value() >> 11) as f64 / (1u64 << 53) as f64
}

/// Simulated heat treatments. Hardness peaks at 180 °C, rises with time and gains 6 from water; `noise` is only noise.
pub fn treatments(rows: usize) -> String {
    let mut text = "temperature (°C),time (h),quench,hardness (HV),noise (MPa)\n".to_owned();
    for row in 0..rows {
        let (temperature, time) =
            ((140.0 + 80.0 * uniform(0, row)).round(), (10.0 + 70.0 * uniform(1, row)).round() / 10.0);
        let (quench, gain) = if uniform(2, row) < 0.5 { ("water", 6.0) } else { ("air", 0.0) };
        let hardness = 90.0 - ((temperature - 180.0) / 10.0).powi(2) + 2.0 * time + gain + 2.0 * uniform(3, row);
        writeln!(text, "{temperature},{time},{quench},{hardness:.1},{:.1}", 100.0 * uniform(4, row)).unwrap();
    }
    text
}
