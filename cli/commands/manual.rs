//! `queens completions` and `queens man`: the command line, described for other programs.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::Cli;
use crate::exit::Exit;

pub(crate) fn completions(shell: Shell) -> anyhow::Result<Exit> {
    // clap_complete panics on a failed write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "queens", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}

/// One page, with a section for each command.
pub(crate) fn man() -> anyhow::Result<Exit> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let mut page = Vec::new();
    let whole = Man::new(cli.clone());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_extra_section(&mut page)?;
    let mut page = String::from_utf8(page)?.replace(".SH EXTRA", ".SH DESCRIPTION");
    for command in cli.get_subcommands() {
        let (part, mut text) = (Man::new(command.clone()), Vec::new());
        part.render_description_section(&mut text)?;
        part.render_synopsis_section(&mut text)?;
        part.render_options_section(&mut text)?;
        part.render_extra_section(&mut text)?;
        let text = String::from_utf8(text)?.replace(".SH EXTRA", ".PP").replace(".SH ", ".SS ");
        page += &text.replace(
            ".SS DESCRIPTION",
            &format!(".SH \"QUEENS {}\"", command.get_name().to_uppercase()),
        );
    }
    io::stdout().write_all(page.as_bytes())?;
    Ok(Exit::Done)
}
