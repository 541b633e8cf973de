"""Map file names and Content-Type headers to canonical media types."""

from pathlib import PurePosixPath

from pulpie_cli.readers.detection import signatures

# The suffixes and whole file names of each language, keyed by its name in a code fence.
_SOURCE_CODE = {
    "asm": ".asm",
    "bash": ".sh .bash .zsh .ksh",
    "bat": ".bat .cmd",
    "bibtex": ".bib",
    "c": ".c .h",
    "clojure": ".clj .cljs",
    "cmake": ".cmake cmakelists.txt",
    "cpp": ".cpp .cc .cxx .hpp .hh .hxx .cu",
    "csharp": ".cs",
    "css": ".css",
    "dart": ".dart",
    "diff": ".diff .patch",
    "dockerfile": ".dockerfile dockerfile containerfile",
    "elisp": ".el",
    "elixir": ".ex .exs",
    "erlang": ".erl",
    "fish": ".fish",
    "fortran": ".f90 .f95",
    "fsharp": ".fs",
    "go": ".go",
    "graphql": ".graphql .gql",
    "groovy": ".groovy .gradle jenkinsfile",
    "haskell": ".hs",
    "hcl": ".tf .hcl",
    "html": "",  # only by its type, text/x-html
    "ini": ".ini .cfg .conf .properties",
    "java": ".java",
    "javascript": ".js .mjs .cjs",
    "jsonc": ".jsonc .json5",
    "jsx": ".jsx",
    "julia": ".jl",
    "kotlin": ".kt .kts",
    "latex": ".tex .sty",
    "lisp": ".lisp .scm",
    "lua": ".lua",
    "makefile": ".mk makefile gnumakefile",
    "nix": ".nix",
    "ocaml": ".ml .mli",
    "perl": ".pl .pm",
    "php": ".php",
    "powershell": ".ps1 .psm1",
    "protobuf": ".proto",
    "python": ".py .pyi .pyw .pyx",
    "r": ".r",
    "ruby": ".rb gemfile rakefile",
    "rust": ".rs",
    "scala": ".scala",
    "scss": ".scss .less",
    "solidity": ".sol",
    "sql": ".sql",
    "svelte": ".svelte",
    "swift": ".swift",
    "toml": ".toml",
    "tsx": ".tsx",
    "typescript": ".ts .mts .cts",
    "vue": ".vue",
    "yaml": ".yaml .yml",
    "zig": ".zig",
}
LANGUAGES = {f"text/x-{language}": language for language in _SOURCE_CODE}
"""The language of each media type of source code."""

_PAGES = {
    "text/html": ".html .htm .xhtml",
    "text/markdown": ".md .markdown",
    "text/mdx": ".mdx",
    "text/plain": ".txt",
    "text/x-rst": ".rst",
    "application/rss+xml": ".rss",
    "application/atom+xml": ".atom",
}
_DOCUMENTS = {
    "application/pdf": ".pdf",
    signatures.DOCX: ".docx .docm .dotx",
    signatures.PPTX: ".pptx .pptm .ppsx .potx",
    signatures.XLSX: ".xlsx .xlsm .xltx",
    signatures.XLS: ".xls",
    signatures.ODT: ".odt",
    signatures.ODS: ".ods",
    signatures.ODP: ".odp",
    signatures.EPUB: ".epub",
    signatures.MHTML: ".mhtml .mht",
    signatures.NOTEBOOK: ".ipynb",
    "text/csv": ".csv",
    signatures.TSV: ".tsv .tab",
    "application/json": ".json .geojson .jsonld",
    "application/jsonl": ".jsonl .ndjson",
    "application/xml": ".xml .xsd .xsl .xslt .wsdl .gpx .kml",
    **{kind: _SOURCE_CODE[language] for kind, language in LANGUAGES.items()},
}
_MEDIA = {
    "image/png": ".png",
    "image/jpeg": ".jpg .jpeg",
    "image/gif": ".gif",
    "image/webp": ".webp",
    "image/tiff": ".tif .tiff",
    "image/bmp": ".bmp",
    "image/svg+xml": ".svg",
    "audio/mpeg": ".mp3",
    "audio/wav": ".wav",
    "audio/flac": ".flac",
    "audio/ogg": ".ogg .oga .opus",
    "audio/mp4": ".m4a",
    "audio/webm": ".weba",
    "video/mp4": ".mp4",
    "video/webm": ".webm",
}
_UNSUPPORTED = {
    signatures.DOC: ".doc",
    signatures.PPT: ".ppt",
    signatures.XLSB: ".xlsb",
}
_TYPES_BY_SUFFIX = {
    suffix: kind
    for kind, suffixes in (_PAGES | _DOCUMENTS | _MEDIA | _UNSUPPORTED).items()
    for suffix in suffixes.split()
}
SERVER_SCRIPTS = ("text/x-php", "text/x-perl")
"""A URL with the suffix of one of these usually serves a script's output, and not its source."""

_ALIASES = {
    "text/html": "application/xhtml+xml",
    "text/markdown": "text/x-markdown",
    "text/x-rst": "text/prs.fallenstein.rst",
    signatures.MHTML: "application/x-mimearchive",
    "application/pdf": "application/x-pdf",
    "application/xml": "text/xml",
    "application/json": "text/json",
    "application/jsonl": "application/x-ndjson application/ndjson application/x-jsonlines",
    "text/csv": "application/csv text/x-csv text/comma-separated-values",
    "text/x-bash": "application/x-sh text/x-sh text/x-shellscript",
    "text/x-c": "text/x-csrc text/x-chdr",
    "text/x-css": "text/css",
    "text/x-javascript": "text/javascript application/javascript application/x-javascript",
    "text/x-sql": "application/sql",
    "text/x-toml": "application/toml",
    "text/x-yaml": "application/yaml application/x-yaml text/yaml",
    "image/jpeg": "image/jpg",
    "audio/mpeg": "audio/mp3",
    "audio/wav": "audio/x-wav audio/wave",
    "audio/flac": "audio/x-flac",
    "audio/ogg": "audio/opus",
    "audio/mp4": "audio/x-m4a",
}
_TYPES_BY_ALIAS = {alias: kind for kind, aliases in _ALIASES.items() for alias in aliases.split()}


def type_of_name(name: str) -> str:
    """Return the type that a file name suggests, or "". For `a.csv.gz`, that is text/csv."""
    path = PurePosixPath(name.lower().removesuffix(".gz"))
    by_whole_name = "" if path.name.startswith(".") else _TYPES_BY_SUFFIX.get(path.name)
    return by_whole_name or _TYPES_BY_SUFFIX.get(path.suffix, "")


def type_of_header(content_type: str) -> str:
    """Return the canonical name of the type that a Content-Type header declares."""
    kind = content_type.partition(";")[0].strip().lower()
    return _TYPES_BY_ALIAS.get(kind, kind)


def is_document_path(path: str) -> bool:
    """Return whether a URL's path names a document, data file or source file that pulpie reads."""
    kind, has_suffix = type_of_name(path), "." in path.rpartition("/")[2]
    return has_suffix and kind in _DOCUMENTS and kind not in SERVER_SCRIPTS
