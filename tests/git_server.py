"""Real git repositories, served on loopback by `git http-backend`."""

import base64
import os
import subprocess
from dataclasses import dataclass

from tests.loopback import Reply


@dataclass
class Entry:
    """A file with a mode of its own: 120000 for a link, 160000 for a submodule."""

    mode: str
    text: str


class GitServer:
    """Serves repositories over smart HTTP. Set the attributes to change how it answers."""

    def __init__(self, site, folder):
        self.site, self.folder = site, folder
        self.user_config = folder / "gitconfig"
        self.user_config.touch()
        self.can_filter = True
        self.speaks_version_2 = True
        self.login = ""
        """`USER:PASSWORD`, if the repositories are private."""

    def url(self, name):
        return self.site.url(f"/{name}")

    def commit(self, name, files, *, tag="", branch="main"):
        """Add a commit that holds just `files`, make the repository if need be, return the hash."""
        if not (self.folder / name).exists():
            self.create(name)
        ref, signature = f"refs/heads/{branch}", "A <a@example.com> 0 +0000"
        script = f"commit {ref}\nmark :1\ncommitter {signature}\ndata 0\n"
        if (self.folder / name / ref).exists():
            script += f"from {ref}^0\n"
        script += "deleteall\n"
        for path, content in files.items():
            entry = content if isinstance(content, Entry) else Entry("100644", content)
            if entry.mode == "160000":
                script += f"M {entry.mode} {entry.text} {path}\n"
            else:
                script += f"M {entry.mode} inline {path}\n"
                script += f"data {len(entry.text.encode())}\n{entry.text}\n"
        if tag:
            script += f"tag {tag}\nfrom :1\ntagger {signature}\ndata 0\n"
        return self.git(name, "fast-import", "--quiet", stdin=f"{script}get-mark :1\n")

    def create(self, name, *options):
        (self.folder / name).mkdir(parents=True)
        self.git(name, "init", "--bare", "--template=", "--initial-branch=main", *options)
        for path in ("info/refs?service=git-upload-pack", "git-upload-pack"):
            self.site.pages[f"/{name}/{path}"] = self.answer

    def git(self, name, *arguments, stdin=""):
        command = ["git", "-C", self.folder / name, *arguments]
        result = subprocess.run(command, input=stdin.encode(), capture_output=True, check=True)
        return result.stdout.decode().strip()

    def configure_user(self, key, value):
        """Change the user's git configuration."""
        self.git("", "config", "--file", self.user_config, "--add", key, value)

    def serve_as(self, prefix):
        """Have git rewrite URLs that start with `prefix` to this server."""
        self.configure_user(f"url.{self.site.url('/')}.insteadOf", prefix)

    def answer(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        expected = f"Basic {base64.b64encode(self.login.encode()).decode()}"
        if self.login and request.headers.get("Authorization") != expected:
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        path, _, query = request.path.partition("?")
        protocol = request.headers.get("Git-Protocol", "") if self.speaks_version_2 else ""
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": protocol,
            "REQUEST_METHOD": request.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        command = ["git", "-c", f"uploadpack.allowFilter={self.can_filter}", "http-backend"]
        result = subprocess.run(
            command, input=body, env=environment, capture_output=True, check=False
        )
        head, _, content = result.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        status = int(headers.get("Status", "200")[:3])
        return Reply(content, status, headers.get("Content-Type", "text/plain"))
