"""Generate shell completions. They list every option, so a Tab never waits for Python to start."""

import re
import shlex

from scripts.reference.command_line import NOTICE, Command, Parameter, Paths

_BASH = """\
# {notice}
_pulpie() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}}
    local command= flags= words= paths=
    ((COMP_CWORD > 1)) && command=${{COMP_WORDS[1]}}
    # bash splits --flag=value at the sign.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD-2]}}
    case $command in
{cases}
    esac
    [[ $word == -* ]] && words=$flags paths=
    COMPREPLY=($(compgen -W "$words" -- "$word"))
    case $paths in
        files) compopt -o default ;;
        folders) compopt -o dirnames ;;
    esac
}}
complete -F _pulpie pulpie
"""

_ZSH = """\
#compdef pulpie
# {notice}

local curcontext=$curcontext state line
local -a commands=(
{commands}
)
_arguments -C \\
{options} \\
  '1:command:->command' \\
  '*::argument:->argument'
case $state:$line[1] in
  command:*) _describe command commands ;;
{cases}
esac
"""

_POWERSHELL = """\
# {notice}
Register-ArgumentCompleter -Native -CommandName pulpie -ScriptBlock {{
    param($word, $ast, $cursor)
    $offers = @{{
{offers}
    }}
    $typed = @($ast.CommandElements | Where-Object {{ $_.Extent.EndOffset -lt $cursor }})
    $command = if ($typed.Count -gt 1) {{ "$($typed[1])" }} else {{ '' }}
    $key = "$command $($typed[-1])"
    if (-not $offers.ContainsKey($key)) {{
        # With nothing offered, PowerShell completes a path.
        if ($command -and -not $word.StartsWith('-')) {{ return }}
        $key = $command
    }}
    foreach ($offer in $offers[$key]) {{
        $name, $help = $offer -split ' ', 2
        if ($name.StartsWith($word)) {{
            [Management.Automation.CompletionResult]::new($name, $name, 'ParameterValue', $help)
        }}
    }}
}}
"""


def _flags(command: Command) -> str:
    return " ".join(flag for option in command.options for flag in option.flags)


def generate_bash(program: Command) -> str:
    """Return the completion script for bash."""
    names = " ".join(command.name for command in program.commands)
    lines = [f"'') flags='{_flags(program)}' words='{names}' ;;"]
    for command in program.commands:
        lines += [f"{command.name})", f"    flags='{_flags(command)}'", "    case $before in"]
        flags_by_action: dict[str, list[str]] = {}
        for option in command.options:
            if option.value:
                action = _bash_action(option.choices, option.paths)
                flags_by_action.setdefault(action, []).extend(option.flags)
        lines += [
            f"        {'|'.join(flags)}) {action};;" for action, flags in flags_by_action.items()
        ]
        lines += [f"        *) {_bash_action((), command.paths)};;", "    esac ;;"]
    return _BASH.format(notice=NOTICE, cases="\n".join(" " * 8 + line for line in lines))


def _bash_action(choices: tuple[str, ...], paths: Paths) -> str:
    return f"words='{' '.join(choices)}' " if choices else f"paths={paths} " if paths else ""


def generate_zsh(program: Command) -> str:
    """Return the completion script for zsh."""
    cases = []
    for command in program.commands:
        specs = [spec for option in command.options for spec in _zsh_specs(option)]
        specs += [shlex.quote(f"*:{_zsh_value(argument)}") for argument in command.arguments[:1]]
        arguments = " \\\n      ".join(["_arguments", *specs])
        cases.append(f"  argument:{command.name})\n    {arguments} ;;")
    return _ZSH.format(
        notice=NOTICE,
        commands="\n".join(f"  {shlex.quote(f'{c.name}:{c.summary}')}" for c in program.commands),
        options=" \\\n".join(
            f"  {spec}" for option in program.options for spec in _zsh_specs(option)
        ),
        cases="\n".join(cases),
    )


def _zsh_specs(option: Parameter) -> list[str]:
    start, value = "*" if option.repeats else "", option.value and f":{_zsh_value(option)}"
    signs = {flag: "=" if value and flag.startswith("--") else "" for flag in option.flags}
    help = _zsh_text(option.help)
    return [shlex.quote(f"{start}{flag}{sign}[{help}]{value}") for flag, sign in signs.items()]


def _zsh_value(parameter: Parameter) -> str:
    path_actions = {"files": "_files", "folders": "_files -/", None: " "}[parameter.paths]
    action = f"({' '.join(parameter.choices)})" if parameter.choices else path_actions
    return f"{_zsh_text(parameter.value)}:{action}"


def _zsh_text(text: str) -> str:
    return re.sub(r"[\[\]:\\]", r"\\\g<0>", text)


def generate_fish(program: Command) -> str:
    """Return the completion script for fish."""
    top_level = "complete -c pulpie -n __fish_use_subcommand"
    lines = [
        f"# {NOTICE}",
        "function __pulpie_is_running",
        "    set -l typed (commandline -opc)",
        '    test "$typed[2]" = $argv[1]',
        "end",
        "complete -c pulpie -f",
        *(f"{top_level} {_fish_option(option)}" for option in program.options),
    ]
    for command in program.commands:
        in_command = f"complete -c pulpie -n '__pulpie_is_running {command.name}'"
        lines += ["", f"{top_level} -a {command.name} -d {_fish_text(command.summary)}"]
        lines += [f"{in_command} -F"] if command.paths else []
        lines += [f"{in_command} {_fish_option(option)}" for option in command.options]
    return "\n".join(lines) + "\n"


def _fish_option(option: Parameter) -> str:
    words = [f"-l {flag[2:]}" if flag[1] == "-" else f"-s {flag[1]}" for flag in option.flags]
    path_actions = {
        "files": "-r -F",
        "folders": "-x -a '(__fish_complete_directories)'",
        None: "-x",
    }
    if option.choices:
        words.append(f"-x -a '{' '.join(option.choices)}'")
    elif option.value:
        words.append(path_actions[option.paths])
    return " ".join([*words, "-d", _fish_text(option.help)])


def _fish_text(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def generate_powershell(program: Command) -> str:
    """Return the completion script for PowerShell."""

    def flags(command: Command) -> list[str]:
        return [f"{flag} {option.help}" for option in command.options for flag in option.flags]

    offers = {"": [f"{c.name} {c.summary}" for c in program.commands] + flags(program)}
    for command in program.commands:
        offers[command.name] = flags(command)
        for option in filter(lambda option: option.choices, command.options):
            choices = [f"{choice} {choice}" for choice in option.choices]
            offers |= {f"{command.name} {flag}": choices for flag in option.flags}
    lines = []
    for key, entries in offers.items():
        quoted = ("    '" + entry.replace("'", "''") + "'" for entry in entries)
        lines += [f"'{key}' = @(", *quoted, ")"]
    return _POWERSHELL.format(notice=NOTICE, offers="\n".join(" " * 8 + line for line in lines))
