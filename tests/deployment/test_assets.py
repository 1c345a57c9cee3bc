"""The `assets` function, through the gateway and under its role, on a stack that has managed spaces too."""

import json
import uuid

import pytest

from support.aging import sql
from support.assets import PDF, PNG, Assets, Exports
from support.checks import expect, refused

MIB = 1 << 20


@pytest.fixture(scope="module")
def deployed(planned_stack, release, account):
    """Its products are in S3 buckets that no role is allowed into."""
    for bucket in ("public-assets", "private-assets"):
        account.s3.create_bucket(Bucket=bucket)
    both = {
        "region": account.env["AWS_REGION"],
        "access_key_id": account.env["AWS_ACCESS_KEY_ID"],
        "secret_access_key": account.env["AWS_SECRET_ACCESS_KEY"],
        "max_bytes": MIB,
    }
    public = {"bucket": "public-assets", "staging_bucket": "private-assets", "cdn_url": "https://cdn.invalid"}
    products = {
        "avatars": both | public | {"visibility": "public", "allowed_types": ["image/png"]},
        "reports": both | {"visibility": "private", "bucket": "private-assets", "allowed_types": ["*/*"]},
    }
    secret = account.new_secret(json.dumps({"environment": "prod", "products": products}))
    with planned_stack(AssetsSecretArn=secret, ManagedSpaces="true") as stack:
        yield stack.deploy(release)


@pytest.fixture
def space(deployed):
    return deployed.api().new_space()


def test_a_private_asset_goes_through_every_route(space):
    reports = Assets(space.grant("ana", "member"), "reports", space)

    expect(reports.try_abort(reports.start("q2.pdf", 1)), 204)
    report = reports.complete(reports.send(reports.inspect(reports.start("q3.pdf", len(PDF))), PDF))

    assert reports.all() == [reports.record(report)] == [report]
    assert reports.download(report) == PDF
    expect(reports.head(report["url"]))
    reports.remove(report)
    refused(reports.get(report["url"]), 404)


def test_a_public_asset_is_published(space, account):
    avatar = Assets(space.member(), "avatars", space).upload("me.png", PNG)

    key = avatar["url"].removeprefix("https://cdn.invalid/")
    assert account.s3.get_object(Bucket="public-assets", Key=key)["Body"].read() == PNG


def test_exports_go_through_every_route(space):
    ana, host = space.grant(f"ana-{space.id}", "member"), Exports(space.host)
    file, exports = ana.upload("plan.txt"), Exports(ana)

    expect(host.try_abort(host.inspect(host.start("large", 17 * MIB, user=ana.subject))), 204)
    uploaded, made = host.upload("a", b"[]", user=ana.subject), exports.make()

    assert exports.all() == [uploaded, made]
    assert (exports.read(uploaded), exports.read(made)["files"]) == ([], [file])
    expect(exports.head(made["url"]))
    refused(exports.get("/api/exports/absent"), 404)


def test_the_schedule_aims_at_a_sweep_that_deletes_for_good_and_feeds_its_alarm(deployed, space, account):
    exports = Exports(space.user(f"ana-{space.id}"))
    exports.make()
    space.deployment.env["SATCHEL_DATABASE_URL"] = deployed.database_url
    sql(space.deployment, "UPDATE satchel.exports SET expires_at = now() WHERE subject = %s", exports.subject)
    rule = deployed.resource("AssetsFunctionTick")
    [target] = account.client("events").list_targets_by_rule(Rule=rule)["Targets"]

    reply = account.client("lambda").invoke(FunctionName=target["Arn"], Payload="{}")

    assert json.load(reply["Payload"])["exports_deleted"] == 1
    assert space.versions(f"exports/{exports.subject}/") == []
    alarms = account.client("cloudwatch").describe_alarms(AlarmNames=[deployed.resource("AssetSweepAlarm")])
    [alarm] = alarms["MetricAlarms"]
    [function] = alarm["Dimensions"]
    *_, metric = (json.loads(line) for line in deployed.logs().splitlines() if alarm["MetricName"] in line)
    assert (metric[alarm["MetricName"]], metric[function["Name"]]) == (0, function["Value"])


def test_its_role_reaches_exports_and_no_conversation_file(call_as, space):
    bucket = {"Bucket": space.deployment.bucket}
    file = bucket | {"Key": space.put_object("artifacts/plan.txt")}

    assert call_as("assets", "s3", "put_object", **bucket, Key="exports/u1/e1.json") == "allowed"
    assert call_as("assets", "s3", "list_objects_v2", **bucket) == "AccessDenied"
    for operation in ("get_object", "put_object", "delete_object"):
        assert call_as("assets", "s3", operation, **file) == "AccessDenied"


def test_its_role_reads_no_agentfs_secret_and_a_files_role_no_products_keys(call_as, deployed, account):
    name = f"satchel/agentfs/{uuid.uuid4().hex}"
    account.client("secretsmanager").create_secret(Name=name, SecretString="token")

    def reading(folder, secret):
        return call_as(folder, "secretsmanager", "get_secret_value", SecretId=secret)

    assert reading("upload-presign", name) == "allowed"
    assert reading("assets", name) == "AccessDeniedException"
    assert reading("upload-presign", deployed.parameters["AssetsSecretArn"]) == "AccessDeniedException"
