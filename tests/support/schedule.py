"""The table item that holds the backfill's lease and checkpoint."""

KEY = {"pk": {"S": "backfill"}, "sk": {"S": "schedule"}}


class Schedule:
    def __init__(self, deployment):
        self._table = deployment.aws("dynamodb")
        self._item = {"TableName": deployment.env["SATCHEL_TABLE"], "Key": KEY}

    def read(self):
        return self._table.get_item(**self._item, ConsistentRead=True).get("Item")

    def expire_lease(self):
        """As if its holder had not been heard from for too long."""
        self._set_long_ago("held_until")

    def make_pass_due(self):
        self._set_long_ago("next_pass_at")

    def make_sweep_due(self):
        self._set_long_ago("next_sweep_at")

    def _set_long_ago(self, field):
        self._table.update_item(
            **self._item,
            UpdateExpression=f"SET {field} = :past",
            ExpressionAttributeValues={":past": {"N": "1"}},
        )
