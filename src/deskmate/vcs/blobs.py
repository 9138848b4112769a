"""A file as it is in a commit, or in the index."""

from deskmate.base.errors import Denied, NotFound, NotText, TooLarge
from deskmate.base.tasks import computed
from deskmate.documents import disk
from deskmate.documents.document import Document
from deskmate.text.wording import size
from deskmate.vcs.command import BLOB_LIMIT
from deskmate.vcs.denied import denied_blobs
from deskmate.vcs.names import fields
from deskmate.vcs.repository import Repository

WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


async def blob_text(repository: Repository, blob: str, path: str) -> Document:
    """The caller answers for the policy."""
    name = repository.name(path)
    length = int(await repository.read("cat-file", "-s", blob, fixed=True))
    if length > BLOB_LIMIT:
        raise TooLarge(f"{name} is {size(length)} there, over the limit of 8 MiB")
    data = await repository.read("cat-file", "blob", blob, fixed=True)
    return await computed(length, lambda: Document(repository.absolute(path), name, disk.text_of(data, name, length)))


async def is_wide_text(repository: Repository, blob: str) -> bool:
    """Whether it starts with the mark of UTF-16 or UTF-32, which git takes for binary."""
    if int(await repository.read("cat-file", "-s", blob, fixed=True)) > BLOB_LIMIT:
        return False
    return (await repository.read("cat-file", "blob", blob, fixed=True)).startswith(WIDE_MARKS)


async def find_blob(repository: Repository, commit: str | None, path: str) -> str:
    """Without a commit, in the index. There a conflict gives our side."""
    if commit:
        listing = await repository.read("ls-tree", "-z", commit, "--", path, fixed=True)
    else:
        listing = await repository.read("ls-files", "-z", "--stage", "--", path)
    found = [record.split("\t", 1)[0].split() for record in fields(listing) if record.endswith(f"\t{path}")]
    if not found:
        raise NotFound(f"{repository.name(path)} is not in {f'commit {commit[:9]}' if commit else 'the index'}")
    mode, second, third = min(found, key=lambda about: about[2] != "2")
    if mode in ("040000", "160000"):
        raise NotText(f"{repository.name(path)} is a {'folder' if mode == '040000' else 'submodule'} there")
    return third if commit else second


async def file_at(repository: Repository, commit: str | None, path: str) -> Document:
    name = repository.name(path)
    if repository.access(path) != "open":
        raise Denied(f"{name} is denied")
    blob = await find_blob(repository, commit, path)
    if blob in await denied_blobs(repository, [commit] if commit else []):
        raise Denied(f"{name} is denied there: it has the content of a denied file")
    return await blob_text(repository, blob, path)


async def folder_at(repository: Repository, commit: str, path: str) -> list[str]:
    """The names in a folder."""
    listing = await repository.read("ls-tree", "-z", commit, "--", f"{path}/", fixed=True)
    entries = (record.split("\t", 1) for record in fields(listing))
    return [repository.name(entry) + ("" if " blob " in about else "/") for about, entry in entries]
