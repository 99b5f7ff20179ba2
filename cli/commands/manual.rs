//! `queens completions` and `queens man`: the command line, described for other programs.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::Cli;
use crate::exit::Exit;

pub(crate) fn completions(shell: Shell) -> anyhow::Result<Exit> {
    // clap_complete panics on a failed write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "queens", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}

/// One page, with a section for each command. The options that all share stand once.
pub(crate) fn man() -> anyhow::Result<Exit> {
    let cli = Cli::command().disable_help_subcommand(true);
    let (whole, mut page) = (Man::new(cli.clone()), Vec::new());
    whole.render_title(&mut page)?;
    // A flag that is hyphenated across lines cannot be searched for or copied.
    writeln!(page, ".nh\n.ad l")?;
    whole.render_name_section(&mut page)?;
    writeln!(page, ".SH SYNOPSIS")?;
    write_usage(&cli, "queens", &mut page)?;
    writeln!(page, ".SH DESCRIPTION")?;
    write_examples(&cli, &mut page)?;
    whole.render_options_section(&mut page)?;
    for command in cli.get_subcommands() {
        describe(command, &mut page)?;
    }
    io::stdout().write_all(&page)?;
    Ok(Exit::Done)
}

fn describe(command: &Command, page: &mut Vec<u8>) -> anyhow::Result<()> {
    let name = format!("queens {}", command.get_name());
    writeln!(page, ".SH {}", name.to_uppercase())?;
    write_usage(command, &name, page)?;
    let about = command.get_long_about().or(command.get_about()).map(ToString::to_string);
    Roff::new().control("PP", []).text([roman(about.unwrap_or_default())]).to_writer(page)?;
    let mut options = Vec::new();
    Man::new(command.clone().disable_help_flag(true)).render_options_section(&mut options)?;
    let options = String::from_utf8(options)?.replace(".SH OPTIONS\n", "").replace(".SH ", ".SS ");
    page.extend(options.bytes());
    Ok(write_examples(command, page)?)
}

/// The line of `--help`. clap_mangen's own synopsis lists each flag as if it took no value.
fn write_usage(command: &Command, name: &str, page: &mut Vec<u8>) -> io::Result<()> {
    let usage = command.clone().bin_name(name).render_usage().to_string();
    let arguments = usage.split_once(name).map_or("", |(_, arguments)| arguments);
    Roff::new().text([bold(name), roman(arguments)]).to_writer(page)
}

fn write_examples(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    Roff::new()
        .control("PP", [])
        .control("nf", [])
        .text([roman(text)])
        .control("fi", [])
        .to_writer(page)
}
