"""What must hold after a storm in which files have lives."""

from collections import Counter

from support.aging import sql
from support.storm.lives import Life, State
from support.storm.operations import MEMBERS
from support.truth import in_bucket


def all_files(world):
    """By id, the trash included."""
    listings = (world.space.host.files(world.space.id, trashed=each, limit=1000) for each in (False, True))
    return {file["id"]: file for listing in listings for file in listing}


def scopes_of(file):
    space, mailbox = file["space_id"], file["mailbox_id"]
    return [space, f"{space}/{mailbox}", f"{space}/{mailbox}/{file['conversation_id'] or '_'}"]


def check_that_usage_equals_a_recount(world):
    files, space = all_files(world).values(), world.space
    assert sorted(file["size_bytes"] for file in files) == sorted(
        size for _, size in in_bucket(world.calm).values()
    )
    recount, reported = Counter(), Counter()
    for file in files:
        for scope in scopes_of(file):
            shelf = "trash" if file.get("trashed_at") else file["file_type"]
            recount.update({(scope, shelf, "files"): 1, (scope, shelf, "bytes"): file["size_bytes"]})
    for [scope] in sql(world.calm, "SELECT DISTINCT scope FROM satchel.usage"):
        usage = space.host.usage(scope)
        for shelf, total in (usage["by_type"] | {"trash": usage["trash"]}).items():
            reported.update({(scope, shelf, unit): count for unit, count in total.items()})
    assert reported == recount

    by_uploader = "SELECT uploader, sum(bytes) FROM satchel.usage WHERE uploader <> '' GROUP BY 1"
    assert dict(sql(world.calm, by_uploader)) == {
        member: sum(file["size_bytes"] for file in files if file["created_by"] == member)
        for member in MEMBERS
    }


def check_that_each_file_is_as_it_was_left(world):
    host, files, bucket = world.space.host, all_files(world), in_bucket(world.calm)
    promised = [
        Life({"id": file_id}, promise.uploader, [State(promise.filename, promise.content)])
        for file_id, promise in world.promises.items()
    ]
    for life in world.lives + promised:
        if not (file := files.get(life.file["id"])):
            assert life.possible[0].place == "purged", life
            assert not any(life.file["id"] in key or key.endswith(life.file["filename"]) for key in bucket)
            continue
        place = "trash" if file.get("trashed_at") else "listed"
        for url, is_kept in life.links.items():
            assert world.space.anonymous.get(url).status_code == (
                302 if is_kept and place == "listed" else 404
            )
        content = host.download(host.restore(file) if place == "trash" else file)
        is_as_left = State(file["filename"], content, place) in life.possible
        assert is_as_left, (file, [(state.filename, state.place) for state in life.possible])


def check_that_erasures_took_the_earlier_files_alone(world):
    host, files = world.space.host, all_files(world)
    assert {host.receipt(erasure)["state"] for erasure in world.erasures} == {"finished"}
    # From the database, since an erasure may have been accepted though its reply was lost.
    lines = dict(sql(world.calm, "SELECT scope, max(requested_at) FROM satchel.erasures GROUP BY 1"))
    for each in world.erasables:
        line = max((lines[scope].timestamp() for scope in scopes_of(each.file) if scope in lines), default=0)
        if each.ended < line:
            assert each.file["id"] not in files
            world.tally["files erased"] += 1
        elif each.began > line:
            assert host.download(each.file) == each.content
