//! The report of `bench`, with the machine and the input that a reader needs to judge the times.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Subject;
use super::ladder::Step;
use crate::app::App;
use crate::report::Separator;
use crate::style::{Paint, as_text, bar, grouped, plural};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A step that takes less time than this mostly measures opening the file and starting threads.
const MIN_SECONDS: f64 = 0.005;

pub struct Machine {
    cpu: String,
    threads: usize,
    simd: String,
}

impl Machine {
    pub fn of(app: &App) -> Self {
        let described = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model =
            described.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        Self {
            cpu: model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned(),
            threads: app
                .global
                .threads
                .filter(|&asked| asked > 0)
                .unwrap_or_else(rayon::current_num_threads),
            simd: app.simd.to_string(),
        }
    }
}

pub struct Report {
    pub machine: Machine,
    pub subject: Subject,
    pub steps: Vec<Step>,
    pub floor: Option<Step>,
}

impl Report {
    pub fn to_json(&self) -> String {
        let Self { machine: Machine { cpu, threads, simd }, subject, steps, floor } = self;
        let format = subject.format.map(|format| format.to_string());
        let report = json!({
            "grids": steps[0].totals.grids,
            "steps": steps.iter().map(step_to_json).collect::<Vec<_>>(),
            "machine": { "cpu": cpu, "threads": threads, "simd": simd, "version": VERSION },
            "input": { "name": subject.name, "format": format, "bytes": subject.bytes },
            "floor_seconds": floor.as_ref().map(Step::best),
            "no_floor": subject.no_floor,
            "unsteady": self.unsteady(),
            "too_short": self.is_too_short(),
        });
        format!("{report}\n")
    }

    fn is_too_short(&self) -> bool {
        self.steps.iter().any(|step| step.best() < MIN_SECONDS)
    }

    /// The names of the steps whose rounds differ by more than a fifth.
    fn unsteady(&self) -> Vec<&str> {
        let all = self.steps.iter().chain(&self.floor);
        all.filter(|step| step.is_unsteady()).map(|step| step.name).collect()
    }

    pub fn write_table(&self, out: &mut dyn Write, separator: Separator) -> io::Result<()> {
        const COLUMNS: [&str; 4] = ["name", "seconds", "median", "slowest"];
        separator.write_header(out, &COLUMNS)?;
        let mut steps = self.steps.iter().map(step_to_json);
        steps.try_for_each(|step| separator.write_row(out, COLUMNS.map(|key| step[key].clone())))
    }

    pub fn to_text(&self, paint: Paint) -> String {
        let Self { machine: Machine { cpu, threads, simd }, subject, steps, floor } = self;
        let totals = steps[0].totals;
        let format = subject.format.map_or("no records".to_owned(), |format| format.to_string());
        let mut lines = vec![
            format!("gridscan {VERSION} on {cpu}, {}, {simd}", plural(*threads as u64, "thread")),
            format!("{}: {format}, {}", as_text(&subject.name), plural(subject.bytes, "byte")),
            format!(
                "{} grids; every step finds {} true.\n",
                grouped(totals.grids),
                grouped(totals.trues)
            ),
            paint.bold("step       best, ms    median   slowest  million grids/s  to naive"),
        ];
        let fastest = steps.iter().map(Step::best).fold(f64::INFINITY, f64::min);
        for step in steps {
            let [best, median, slowest] =
                [step.best(), step.median(), step.slowest()].map(|seconds| seconds * 1e3);
            let rate = totals.grids as f64 / step.best() / 1e6;
            let ratio = steps[0].best() / step.best();
            // The bar is shortened to keep the row within 80 columns.
            let bar = paint.judged(true, bar(fastest / step.best() * 3.0 / 8.0));
            lines.push(format!(
                "{:9} {best:9.1} {median:9.1} {slowest:9.1} {rate:16.1} {ratio:8.1}×  {bar}",
                step.name
            ));
        }
        if let Some(floor) = floor {
            let distance = steps[steps.len() - 1].best() / floor.best();
            lines.push(format!(
                "\nThe floor is {:.1} ms, and `count` takes {distance:.1}× as long.",
                floor.best() * 1e3
            ));
        }
        if let Some(reason) = subject.no_floor {
            lines.push(format!("\nThere is no floor: {reason}."));
        }
        if self.is_too_short() {
            lines.push("Warning: the run is too short to time; use a larger input.".to_owned());
        } else if let names @ [_, ..] = &self.unsteady()[..] {
            lines.push(format!(
                "Warning: rounds differ by more than a fifth in {}.",
                names.join(", ")
            ));
        }
        lines.push(String::new());
        lines.extend(
            steps.iter().chain(floor).map(|step| format!("{:9} {}", step.name, step.description)),
        );
        lines.join("\n") + "\n"
    }
}

fn step_to_json(step: &Step) -> Value {
    json!({
        "name": step.name,
        "seconds": step.best(),
        "true": step.totals.trues,
        "median": step.median(),
        "slowest": step.slowest(),
    })
}
