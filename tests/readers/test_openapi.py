"""OpenAPI and Swagger files."""

import json
import random

import pytest
import yaml

from pulpie_cli.core.errors import TooLarge
from tests.readers.samples import convert, convert_body

SPEC = """\
openapi: 3.0.3
info: {title: Pets, version: 1.10, description: "# About\\nSee [pets](#tag/pets)."}
servers: [{url: "https://a.io/v1"}]
paths:
  /pets/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    put:
      tags: [pets]
      summary: Replace a pet
      operationId: putPet
      security: [{key: []}]
      parameters:
        - $ref: "#/components/parameters/Mode"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Pet"}}
      responses:
        200:
          description: Done
          content:
            application/json: {schema: {$ref: "#/components/schemas/Pet"}}
        404: {description: No such pet}
components:
  securitySchemes:
    key: {type: apiKey, name: X-Key, in: header}
  parameters:
    Mode: {name: mode, in: query, description: "A | B", schema: {type: string, enum: [yes, no]}}
  schemas:
    Pet:
      type: object
      required: [name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string}
        parent: {$ref: "#/components/schemas/Pet"}
"""
SWAGGER = """\
swagger: "2.0"
info: {title: Pets, version: "1.10", description: "# About\\nSee [pets](#tag/pets)."}
host: a.io
basePath: /v1
paths:
  /pets/{id}:
    put:
      tags: [pets]
      summary: Replace a pet
      operationId: putPet
      security: [{key: []}]
      parameters:
        - {name: id, in: path, required: true, type: integer}
        - {name: mode, in: query, description: "A | B", type: string, enum: ["yes", "no"]}
        - {name: body, in: body, required: true, schema: {$ref: "#/definitions/Pet"}}
      responses:
        "200": {description: Done, schema: {$ref: "#/definitions/Pet"}}
        "404": {description: No such pet}
securityDefinitions:
  key: {type: apiKey, name: X-Key, in: header}
definitions:
  Pet:
    required: [name]
    properties:
      id: {type: integer, readOnly: true}
      name: {type: string}
      parent: {$ref: "#/definitions/Pet"}
"""
FIELDS = """\
| Field | Type | Required | Description |
| --- | --- | --- | --- |
| `id` | integer |  | Read-only. |
| `name` | string | yes |  |
| `parent` | [Pet](#schema-Pet) |  |  |"""
PAGE = f"""\
# Pets

Version: 1.10

## About

See pets.

## Servers

- `https://a.io/v1`

## Authentication

- `key`: apiKey, `X-Key` in the header.

## pets

### `PUT /pets/{{id}}`: Replace a pet

- Operation ID: `putPet`
- Authentication: `key`

**Parameters**

| Name | In | Type | Required | Description |
| --- | --- | --- | --- | --- |
| `id` | path | integer | yes |  |
| `mode` | query | string |  | A \\| B. Values: `yes`, `no`. |

**Request body** (required)

`application/json`: [Pet](#schema-Pet)

| Field | Type | Required |
| --- | --- | --- |
| `name` | string | yes |
| `parent` | [Pet](#schema-Pet) |  |

**Responses**

| Status | Description | Type | Media type |
| --- | --- | --- | --- |
| 200 | Done | [Pet](#schema-Pet) | `application/json` |
| 404 | No such pet |  |  |

**Response 200**

{FIELDS}

## Schemas

<a id="schema-Pet"></a>
### `Pet`

{FIELDS}
"""
FILES = {
    "OpenAPI": (SPEC, "a.yaml", ""),
    "Swagger": (SWAGGER, "a.yml", ""),
    "JSON with the version last": (
        json.dumps({"x-": " " * 3000} | yaml.safe_load(SWAGGER)),
        "a.json",
        "",
    ),
    "no name and no type": (f"# A comment\n---\n{SPEC}", "-", ""),
    "its own media type": (SPEC, "api", "application/vnd.oai.openapi"),
    "UTF-16": (SPEC.encode("utf-16"), "a.yaml", ""),
}


@pytest.mark.parametrize("case", FILES)
def test_each_form_gives_the_same_page(case):
    assert convert(*FILES[case]).markdown == PAGE


def reference(name):
    return {"$ref": f"#/components/schemas/{name}"}


def with_body(schema, **named):
    body = {"content": {"a/b": {"schema": schema}}}
    paths = {"/": {"post": {"requestBody": body}}}
    return json.dumps({"openapi": "3.1.0", "paths": paths, "components": {"schemas": named}})


def fields(**properties):
    return {"properties": properties}


TEXT = {"type": "string"}
SCHEMAS = {
    "allOf": (
        {"allOf": [reference("A"), fields(b=TEXT), {"required": ["a"]}]},
        ["`a` | string | yes", "`b` | string | "],
    ),
    "oneOf": (
        {"oneOf": [reference("A"), fields(b=TEXT)]},
        ["*As A* | ", "`a` | string", "*As variant 2* | ", "`b` | string"],
    ),
    "an optional object": (
        fields(b={"anyOf": [reference("A"), {"type": "null"}]}),
        ["`b` | [A](#schema-A) or null", "`b.a` | string"],
    ),
    "a list": ({"items": reference("A")}, ["`[].a` | string"]),
    "a map": (fields(b={"type": "object", "additionalProperties": TEXT}), ["`b` | map of string"]),
    "several types": (fields(b={"type": ["string", "null"]}), ["`b` | string or null"]),
    "a cycle of allOf": ({"allOf": [reference("Loop"), reference("A")]}, ["`a` | string"]),
    "blocks in a cell": (
        fields(b=TEXT | {"description": "A\nb.\n\n```\nx\ny\n```\n- c"}),
        ["`b` | string | A b.<br>`x`<br>`y`<br>- c"],
    ),
}


@pytest.mark.parametrize("case", SCHEMAS)
def test_a_schema_becomes_rows(case):
    schema, expected = SCHEMAS[case]
    spec = with_body(schema, A=fields(a=TEXT), Loop={"allOf": [reference("Loop")]})
    lines = convert_body(spec, "a.json").partition("## Schemas")[0].split("\n")
    assert [line[2:-2] for line in lines if line.startswith("|")][2:] == expected


def test_another_file_is_named_and_not_read():
    page = convert(with_body({"$ref": "pet.yaml#/Pet"}), "a.json")
    assert "`a/b`: `pet.yaml#/Pet`" in page.markdown
    assert "1 $ref could not be resolved" in page.warnings[0]


NOT_SPECS = {
    "a nested key": ("tool:\n  openapi: 3.0.0", "a.yaml", "```yaml"),
    "a dependency": ('{"dependencies": {"swagger": "2.0"}}', "a.json", "```json"),
    "broken YAML": ("openapi: 3.0.0\ninfo: [", "a.yaml", "```yaml"),
    "deep YAML": ("openapi: 3.0.0\ninfo: " + "[" * 5000, "a.yaml", "```yaml"),
}


@pytest.mark.parametrize("case", NOT_SPECS)
def test_other_files_stay_code(case):
    text, name, fence = NOT_SPECS[case]
    assert convert_body(text, name).startswith(fence)


@pytest.mark.parametrize("key", ["allOf", "oneOf", "properties"])
def test_references_that_multiply_stay_small(key):
    def level(number):
        parts = [reference(f"S{number + 1}")] * 10
        return {key: dict(zip("abcdefghij", parts, strict=True)) if key == "properties" else parts}

    spec = with_body(reference("S0"), **{f"S{number}": level(number) for number in range(30)})
    assert len(convert_body(spec, "a.json")) < 20_000


def test_aliases_that_multiply_stay_small():
    levels = "".join(
        f"x{n + 1}: &a{n + 1} {{<<: [*a{n},*a{n}], enum: [*a{n},*a{n}], oneOf: [*a{n}, *a{n}]}}\n"
        for n in range(40)
    )
    spec = f"openapi: 3.0.0\nx0: &a0 {{type: string}}\n{levels}components: {{schemas: {{A: *a40}}}}"
    assert len(convert_body(spec, "a.yaml")) < 10_000


def test_the_limit_on_expansion_holds():
    with pytest.raises(TooLarge, match="--max-archive-mb"):
        convert(SPEC, "a.yaml", max_archive_mb=0.0005)


@pytest.mark.parametrize("spec", [SPEC, SWAGGER], ids=["OpenAPI", "Swagger"])
def test_a_value_of_any_type_in_any_place_is_read(spec):
    generator, original = random.Random(0), json.dumps(yaml.safe_load(spec))
    for _ in range(150):
        data = parent = json.loads(original)
        key = generator.choice(list(data)[1:])
        while isinstance(parent[key], dict | list) and parent[key] and generator.random() < 0.8:
            parent = parent[key]
            key = generator.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        parent[key] = generator.choice([None, 1, "", "#/", [[]], [{}], {"$ref": []}, {"a": None}])
        assert "```json\n{" not in convert(json.dumps(data), "a.json").markdown[:30]
