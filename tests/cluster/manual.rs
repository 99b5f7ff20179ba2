//! The manual says what the program does.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Process, QUEENS, Sandbox};

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = folder(root.into()).chain(folder(root.join("docs")));
    files.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// Each `$ ` line of the `console` blocks, with the standard output that follows it.
fn transcript(page: &str) -> Vec<(&str, String)> {
    let mut steps: Vec<(&str, String)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.split("```").next().unwrap().lines() {
            match line.strip_prefix("$ ") {
                Some(command) => steps.push((command, String::new())),
                None => steps.last_mut().unwrap().1 += &format!("{line}\n"),
            }
        }
    }
    steps
}

#[test]
fn the_commands_that_it_shows_print_what_it_shows() {
    let folder = Path::new(QUEENS).parent().unwrap().display();
    let mut commands_run = 0;
    for path in pages() {
        let (sandbox, page) = (Sandbox::new(), fs::read_to_string(&path).unwrap());
        for (line, expected) in transcript(&page) {
            let mut command = sandbox.program("bash");
            let line = line.replace("cargo run --release --", "queens");
            command.args(["-c", &format!("PATH=\"{folder}:$PATH\"; {line}")]);
            let output = Process::start(command).finish();
            let is_as_shown = output.stdout == expected && output.code != Some(2);
            assert!(
                is_as_shown,
                "{}: `{line}` should print\n{expected}but: {output:#?}",
                path.display()
            );
            commands_run += 1;
        }
    }
    assert!(commands_run > 20);
}

#[test]
fn its_links_lead_somewhere_and_the_readme_lists_every_page() {
    let readme =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("README.md")).unwrap();
    for path in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(
            name == "README.md" || readme.contains(&format!("{name})")),
            "the README lacks {name}"
        );
        for link in fs::read_to_string(&path).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            let exists =
                target.contains("://") || path.with_file_name(target).exists() || target.is_empty();
            assert!(exists, "{name} links to {target}");
        }
    }
}

#[test]
fn every_help_has_an_example_and_the_reference_names_every_flag() {
    let sandbox = Sandbox::new();
    let manual: String = pages().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let overview = sandbox.run("--help");
    let listed = overview
        .ok()
        .split_once("Commands:\n")
        .unwrap()
        .1
        .lines()
        .take_while(|line| !line.is_empty());
    let commands = listed
        .filter(|line| !line.starts_with("   "))
        .map(|line| line.split_whitespace().next().unwrap());
    for command in commands.filter(|&command| command != "help") {
        let help = sandbox.run(&format!("{command} --help"));
        let (options, examples) =
            help.ok().split_once("\nExample").unwrap_or_else(|| panic!("{help:?}"));
        assert!(examples.contains(&format!("queens {command}")), "{help:?}");
        let words = options.split(|char: char| char != '-' && !char.is_alphabetic());
        for flag in words.filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(manual.contains(flag), "the manual lacks `{command} {flag}`");
        }
    }
}
