"""Makes time pass for one space, by moving its records' times back."""

import time

import psycopg

ULID_DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
# For each table: the column that starts with the space's id, and its times.
TIMES = {
    "files": ("conversation_files", "s3_key", ["created_at", "written_at", "last_modified", "restored_at"]),
    "trash": ("conversation_files", "s3_key", ["trashed_at"]),
    "tombstones": ("conversation_files", "s3_key", ["observed_at"]),
    "uploads": ("uploads", "conversation", ["expires_at", "urls_expire_at"]),
    "erasures": ("erasures", "scope", ["requested_at", "finished_at"]),
    "violations": ("violations", "s3_key", ["found_at", "closed_at", "observed_at"]),
    "audit": ("audit", "scope", ["at"]),
}


def sql(deployment, statement, *parameters):
    """Runs one statement in the deployment's database, and gives its rows."""
    with psycopg.connect(deployment.env["SATCHEL_DATABASE_URL"], autocommit=True) as database:
        cursor = database.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else []


def age(space, what, interval):
    """`age(space, "trash", "31 days")`"""
    table, place, columns = TIMES[what]
    moves = ", ".join(f"{column} = {column} - INTERVAL '{interval}'" for column in columns)
    statement = f"UPDATE satchel.{table} SET {moves} WHERE split_part({place}, '/', 1) = %s"
    sql(space.deployment, statement, space.id)


def backdated(space, upload, hours):
    """The Upload as if it had begun so long ago. Its id is a ULID, whose first ten digits are that time."""
    milliseconds = int((time.time() - hours * 3600) * 1000)
    began = "".join(ULID_DIGITS[milliseconds >> shift & 31] for shift in range(45, -1, -5))
    old = upload["upload_id"]
    new = old[:-26] + began + old[-16:]
    sql(space.deployment, "UPDATE satchel.uploads SET upload_id = %s WHERE upload_id = %s", new, old)
    return upload | {"upload_id": new}
