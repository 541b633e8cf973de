"""Markdown that a site serves in place of a page."""

import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read

URL = "https://a.io/docs/page"


def served(text, url=URL, content_type="text/markdown", **options):
    return read(Resource(url, text.encode(), content_type), ExtractOptions(**options)).markdown


SCRIPT = """\
import { A,
  B } from '/snippets/a.jsx';
import C from "./c"
export const Chart = ({ rows }) => {
  const css = `
.a { color: red }

# no heading
`;

  // Don't count this: {
  return <p title="}">It's {rows.length} :) see https://a.io/{rows[0]}</p>;

};

export default function Layout() {

return null
}

"""
CONVERTED = {
    "statements": (f"# A\n\n{SCRIPT}Text.\n", "# A\n\nText.\n"),
    "a statement at the end": ("# A\n\nexport const a = 1;\n", "# A\n"),
    "a statement that never balances": (
        "export const A = () => {\n  return '{' + /{/;\n};\n\nText.\n",
        "Text.\n",
    ),
    "a constant": ('export const v = "2.1";\n\nUse {v}, not {w}.\n', "Use 2.1, not {w}.\n"),
    "comments": ("A{/* it's */} b.\n\n{/*\n\nhidden\n*/}\n\nC.\n", "A b.\n\nC.\n"),
    "a callout": ("A.\n<Warning>Be careful.</Warning>\n", "A.\n\n**Warning**\n\nBe careful.\n"),
    "nested components": (
        '<Steps>\n  <Step title="Install" icon={<Icon size={2} />}>\n    Run it:\n\n'
        "    ```sh theme={null}\n    a\n\n      b\n    ```\n\n    - One\n      - Two\n"
        "  </Step>\n</Steps>\n\nDone.\n",
        "**Install**\n\nRun it:\n\n```sh\na\n\n  b\n```\n\n- One\n  - Two\n\nDone.\n",
    ),
    "a component in a list": (
        "1. A\n\n   <Note>\n     B\n   </Note>\n2. C\n",
        "1. A\n\n   **Note**\n\n   B\n\n2. C\n",
    ),
    "a component that is indented in a list": (
        "1. A\n    <Frame>\n      B\n    </Frame>\n",
        "1. A\n\n    B\n",
    ),
    "careless indentation": (
        '<Steps>\n  A\n      <Step title="B">\n{/* c */}\n    C\n  </Step>\n</Steps>\n',
        "A\n\n**B**\n\nC\n",
    ),
    "a card": (
        '<Card\n  title="Start"\n  href="/start"\n>\n  Go.\n</Card>\n',
        "**[Start](https://a.io/start)**\n\nGo.\n",
    ),
    "a parameter": (
        '<ParamField query="limit" type="integer" default={10} required>\n  How many.\n'
        "</ParamField>\n",
        "**limit** (`integer`, required, default `10`)\n\nHow many.\n",
    ),
    "inline components": (
        'An <Tooltip tip="a > b">API</Tooltip><Icon icon="x" /> <Link href="b">here</Link>.\n',
        "An API [here](https://a.io/docs/b).\n",
    ),
    "JSX in HTML": (
        '<div className="a">\n  <div>\n    <img src="a.png" style={{ a: 1 }} width={5} />\n'
        "  </div>\n</div>\n",
        '<img src="https://a.io/docs/a.png" width="5" />\n',
    ),
    "links": (
        "[a](../a#b) ![i](<i 1.png>) [top](#top) [r] `[c](c)`\n\n[r]: /r\n",
        "[a](https://a.io/a#b) ![i](<https://a.io/docs/i 1.png>) [top](#top) [r] `[c](c)`\n\n"
        "[r]: https://a.io/r\n",
    ),
    "notes to agents": (
        "> ## Index\n> Fetch https://a.io/llms.txt\n\n<AgentInstructions>\nPOST it.\n"
        "</AgentInstructions>\n\n# A\n\nText.\n\n---\n\n# Agent Instructions: Querying\n\n"
        "```\nGET https://a.io/a.md?ask=<question>\n```\n",
        "# A\n\nText.\n",
    ),
}
UNCHANGED = {
    "fenced code": f"```jsx\n{SCRIPT}<Note>{{/* a */}}</Note>\n```\n",
    "an unclosed fence": "```\n<Note />\n",
    "code spans": "Write `<Note />` or ``{/* ` */}``.\n",
    "indented code": "Text:\n\n    <Note>a</Note>\n",
    "code without fences": "Run:\n\nimport a from 'a'\n\nimport os\n\nexport PATH=/bin\n",
    "prose": "import the file from there.\n\n\nA List<String>, a < b, {id}, <https://a.io>.  \nEnd",
    "HTML": '<div align="center">\n<a href="https://b.io">B</a><BR/>\n</div>\n',
    "frontmatter": "---\ntitle: <Note />\n---\n\n# A\n",
    "a page about agents": "# A\n\n## Agent Instructions\n\nWrite them in AGENTS.md.\n",
}


@pytest.mark.parametrize("case", CONVERTED)
def test_mdx_becomes_markdown(case):
    text, expected = CONVERTED[case]
    assert served(text) == expected


@pytest.mark.parametrize("case", UNCHANGED)
def test_what_is_not_mdx_stays(case):
    assert served(UNCHANGED[case]) == UNCHANGED[case]


@pytest.mark.parametrize(
    "how",
    [
        {"url": "file:///a.md"},
        {"content_type": "text/plain"},
        {"detail": "raw"},
    ],
)
def test_a_source_file_stays_as_it_is(how):
    assert served(f"{SCRIPT}[a](b)\n", **how) == f"{SCRIPT}[a](b)\n"


def test_a_md_file_is_cleaned_only_if_it_is_mdx():
    assert served("[a](b)\n", f"{URL}.md") == "[a](b)\n"
    assert served(f"{SCRIPT}[a](b)\n", f"{URL}.md") == "[a](https://a.io/docs/b)\n"
