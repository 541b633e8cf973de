"""Run one tool call: check its arguments, work on a thread, and report any failure in one line."""

import functools
import inspect
import threading
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, CallToolResult, InputRequiredResult, TextContent
from pydantic import ValidationError

from mcp_adapter.jobs import JobKey, JobRunner
from mcp_adapter.replies import FailedReply, truncate
from mcp_adapter.tools import Tools
from mcp_adapter.wording import reword
from pulpie_cli.core.errors import PulpieError, internal_error
from pulpie_cli.core.files import digest
from pulpie_cli.sources.crawl.crawler import Progress
from pulpie_cli.text.strings import one_line, strip_controls

_MAX_NAMES_BYTES = 200
_LIBRARY_READERS = ("list_library", "search_library", "read_saved")


class ToolServer(MCPServer[Any]):
    """An MCP server that forgives stray arguments, and explains each error."""

    def __init__(self, name: str, jobs: JobRunner, **settings: Any) -> None:
        super().__init__(name, lifespan=lambda _: jobs.lifespan(), **settings)
        self.jobs = jobs

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        tools = {tool.name: tool for tool in await self.list_tools()}
        if name not in tools:
            # The specification makes this an error of the protocol; the SDK would blame the tool.
            raise MCPError(INVALID_PARAMS, f"Unknown tool: {truncate(name)}")
        tool = tools[name]
        accepted = tool.input_schema["properties"]
        # Agents often give null for what they mean to leave out.
        given = {key: value for key, value in arguments.items() if value is not None}
        unknown = _join_names(key for key in given if key not in accepted)
        remedy = f"{name} takes {_join_names(accepted)}."
        # Some clients add arguments of their own, but a misspelt dry_run must remove nothing.
        if unknown and tool.annotations and tool.annotations.destructive_hint:
            return _error_result(f"There is no argument {unknown}. {remedy}")
        try:
            result = await super().call_tool(name, given, context)
        except ToolError as error:
            return _error_result(_describe(error.__cause__, accepted, remedy))
        if unknown and isinstance(result, CallToolResult):
            result.content.append(_text_content(f"Ignored: {unknown}. {remedy}"))
        return result


def make_handler(tools: Tools, name: str, jobs: JobRunner, *, writes: bool) -> Callable[..., Any]:
    """Wrap the method `name` of `tools` for the SDK, which reads the wrapper's signature."""
    method = getattr(tools, name)

    @functools.wraps(method)
    async def handle(context: Context[Any, Any], **arguments: Any) -> str:
        def work(progress: Progress, cancel: threading.Event) -> str:
            for_tool = functools.partial(reword, arguments=arguments)
            own_tools = replace(tools, reword=for_tool, progress=progress, cancel=cancel)
            return strip_controls(getattr(own_tools, name)(**arguments))

        # The SDK passes every argument, defaults too, in the order of the signature.
        key = JobKey(name, digest(repr(arguments)))
        try:
            return await jobs.run(key, work, context.report_progress)
        finally:
            for reader in _LIBRARY_READERS if writes else ():
                jobs.discard(reader)

    signature = inspect.signature(method)
    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    parameters = [*signature.parameters.values(), context]
    handle.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    handle.__annotations__ = {**method.__annotations__, "context": Context}
    return handle


def _describe(error: Any, arguments: Collection[str], usage: str) -> str:
    """Return what to tell an agent of an error in a tool that takes `arguments`."""
    if isinstance(error, FailedReply):
        return str(error)
    if isinstance(error, ValidationError):
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg'].lower()}" for fault in error.errors())
        return f"{truncate(faults)}. {usage}"
    known = error if isinstance(error, PulpieError) else internal_error(error, "this call")
    return reword(one_line(f"{truncate(known.cause)} {truncate(known.remedy)}"), arguments)


def _error_result(message: str) -> CallToolResult:
    return CallToolResult(content=[_text_content(message)], is_error=True)


def _text_content(text: str) -> TextContent:
    return TextContent(type="text", text=strip_controls(text))


def _join_names(names: Iterable[str]) -> str:
    return truncate(one_line(", ".join(names)), _MAX_NAMES_BYTES)
