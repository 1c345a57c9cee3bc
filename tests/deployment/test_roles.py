"""What each role cannot do. A small Python function, given the role, makes the call."""

import pytest


@pytest.fixture
def artifact(deployed):
    space = deployed.api().new_space()
    yield {"Bucket": deployed.outputs["BucketName"], "Key": space.put_object("artifacts/plan.txt")}
    space.clean_up()


def test_list_is_refused_the_bytes_that_media_serve_may_read(call_as, artifact):
    assert call_as("media-serve", "s3", "get_object", **artifact) == "allowed"
    assert call_as("list", "s3", "get_object", **artifact) == "AccessDenied"


def test_upload_presign_may_write_an_artifact_but_not_delete_it(call_as, artifact):
    assert call_as("upload-presign", "s3", "put_object", **artifact) == "allowed"
    assert call_as("upload-presign", "s3", "delete_object", **artifact) == "AccessDenied"


def test_the_event_function_cannot_read_the_token_secret(call_as, deployed):
    secret = {"SecretId": deployed.outputs["TokenSecretArn"]}

    assert call_as("list", "secretsmanager", "get_secret_value", **secret) == "allowed"
    assert call_as("s3-register", "secretsmanager", "get_secret_value", **secret) == "AccessDeniedException"
