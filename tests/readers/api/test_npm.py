"""The reference of an npm package, from its type declarations or its JavaScript."""

import json
import re

import pytest

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.api import build_reference
from pulpie_cli.readers.manuals.page import ManualSources

F = "export declare function f(): void;"


def package(files, **manifest):
    return FileTree.from_texts({"package.json": json.dumps({"name": "p", **manifest}), **files})


def reference(tree, load_package=None):
    pages = build_reference(ManualSources(tree, load_package=load_package), "npm")
    return {page.path: page.markdown for page in pages}


def names(tree, load_package=None):
    text = "".join(reference(tree, load_package).values())
    return " ".join(re.findall(r"^##+ `(.*)`$", text, re.MULTILINE))


ENTRY_POINTS = {
    "types": ({"types": "a/b.d.ts"}, "a/b.d.ts", "p.f"),
    "beside main": ({"main": "./a/b"}, "a/b.d.ts", "p.f"),
    "the index": ({}, "index.d.ts", "p.f"),
    "conditions": ({"exports": {"import": {"types": "./a.d.mts"}}}, "a.d.mts", "p.f"),
    "a subpath": ({"exports": {"./x": "./a.cjs"}}, "a.d.cts", "p/x.f"),
    "a pattern": ({"exports": {"./x/*": "./d/*.js"}}, "d/y.d.ts", "p/x/y.f"),
    "internals": ({"exports": {"./internal/*": "./d/*.js"}}, "d/y.d.ts", ""),
    "outside the package": ({"types": "../a.d.ts"}, "a.d.ts", ""),
    "a broken manifest": ({"exports": [1, {"a": None}], "main": 2}, "index.d.ts", "p.f"),
    "a types package": ({"name": "@types/s__q"}, "index.d.ts", "@s/q.f"),
}


@pytest.mark.parametrize("case", ENTRY_POINTS)
def test_entry_points(case):
    manifest, file, expected = ENTRY_POINTS[case]
    assert names(package({file: F}, **manifest)) == expected


DECLARATIONS = {
    "a re-export": ('export { f as g } from "./m.js";', "p.g"),
    "a star": ('export type * from "./m"; export * from "./index";', "p.f"),
    "a namespace import": ('import * as n from "./m"; export { n };', "p.n.f"),
    "a namespace export": ('export * as n from "./m";', "p.n.f"),
    "a default": ("export default function (a: 1): void;", "p"),
    "export =": (
        "declare function x(): 1; declare namespace x { const a: 1 } export = x;",
        "p p.a",
    ),
    "a value's interface": (
        "declare const _: I; interface I {\n/** A */ a(): 1 } export = _;",
        "p p.a",
    ),
    "nested namespaces": ("export namespace A.B { const c: 1 }", "p.A.B.c"),
    "an ambient module": (
        'declare module "p" { const a: 1 } declare module "q" { let b }',
        "p.a q.b",
    ),
    "a module in parts": ('declare module "p" { let a } declare module "p" { let b }', "p.a p.b"),
    "a class": ("export class C { private a(); #b; c(): 1; _d(): 1; e: 1 }", "p.C p.C.c"),
    "internal": (f"/** @internal */ {F} export const a: 1, b: 2;", "p.a p.b"),
    "a type that is only used": ("type Opts = 1; type No = 2; export let a: Opts;", "p.a p.Opts"),
    "newer syntax": (
        'export interface I<out T> { a: import("./m").X<T> } export let b;',
        "p.I p.b",
    ),
    "a cycle": ("import a = b; import b = a; export { a };", ""),
}


@pytest.mark.parametrize("case", DECLARATIONS)
def test_declarations(case):
    code, expected = DECLARATIONS[case]
    assert names(package({"index.d.ts": code, "m.d.ts": F})) == expected


def test_a_referenced_file_adds_to_the_module():
    index = '/// <reference path="./m.d.ts" />\nexport = _; declare namespace _ { let a }'
    more = 'import _ = require("./index"); declare module "./index" { let b }'
    assert names(package({"index.d.ts": index, "m.d.ts": more})) == "p.a p.b"


SCRIPTS = {
    "an ES module": (
        "export const a = (x) => x; export function b() {} function c() {}",
        "p.a p.b",
    ),
    "exports": ("exports.a = void 0; exports.a = a; function a() {} exports.b = 1", "p.a p.b"),
    "an object": (
        "function a() {} module.exports = { a, b() {}, ...require('./m') }",
        "p.a p.b p.m",
    ),
    "a choice of files": ("if (x) { module.exports = require('./m') }", "p.m"),
    "a wrapper": ("x && (function () { exports.a = function () {} })()", "p.a"),
    "a prototype": ("function C() {} C.prototype.a = function () {}; exports.C = C", "p.C p.C.a"),
    "a chain": ("var app = module.exports = {};\n/** A */ getter(app, 'a', f)", "p p.a"),
    "tags": (
        "(function () { var r = function () {\n/** @memberOf _ */ function a() {} } })()",
        "p.a",
    ),
}


@pytest.mark.parametrize("case", SCRIPTS)
def test_javascript(case):
    code, expected = SCRIPTS[case]
    assert names(package({"index.js": code, "m.js": "exports.m = () => 1"})) == expected


def test_other_packages_are_asked_for_only_if_they_hold_the_api():
    others = {
        ("@types/p", "2"): package({"index.d.ts": F}),
        ("q", "^1"): package({"index.d.ts": F}),
    }
    asked = []

    def load(name, versions):
        asked.append(name)
        return others.get((name, versions))

    assert names(package({"index.js": ""}, version="2.1.0"), load) == "p.f"
    code = 'export * from "q"; export * from "r"; import { Ty } from "s"; export let a: Ty;'
    front = package({"index.d.ts": code}, dependencies={"q": "^1", "r": "1", "s": "1"})
    page = reference(front, load)["api/p.md"]
    assert "## `p.f`" in page
    assert "What it takes from `r` is not in this reference." in page
    assert asked == ["@types/p", "q", "r"]


SOURCE = """\
/**
 * Gets one.
 * @param id - Which.
 */
export declare function get(id: string): Item;
export declare function get(id: number): Item;
/** Gets many. */
export declare function get(ids: string[]): Item[];
export interface Item extends Base {
    name: string;
    /** Its size. */
    size?: number;
}
"""
PAGE = """\
# `p`

<a id="p.get"></a>
## `p.get`

```ts
function get(id: string): Item
function get(id: number): Item
```

Gets one.

**Parameters**

- `id`: Which.

```ts
function get(ids: string[]): Item[]
```

Gets many.

<a id="p.Item"></a>
## `p.Item`

```ts
interface Item extends Base {
    name: string;
}
```

<a id="p.Item.size"></a>
### `p.Item.size`

```ts
size?: number
```

Its size.
"""


def test_each_declaration_is_written_once():
    files = {"a.d.ts": SOURCE, "b.d.ts": 'export { get } from "./a"; export type B = 1;'}
    pages = reference(package(files, exports={"./b": "./b.js", ".": "./a.js"}))
    assert list(pages) == ["api/p.md", "api/p.b.md"]
    assert pages["api/p.md"] == PAGE
    assert pages["api/p.b.md"].endswith("## Also exported\n\n- [`p/b.get`](p.md#p.get)\n")


def test_deep_and_repeated_nesting_ends():
    files = {
        f"m{number}.d.ts": "".join(f'export * as n{i} from "./m{number + 1}";' for i in range(30))
        + f'export * from "./m{number + 1}";'
        for number in range(60)
    }
    files["index.d.ts"] = f'export * from "./m0"; {F}' + "export namespace A {" * 2000 + "}" * 2000
    assert names(package(files)) == "p.f"
