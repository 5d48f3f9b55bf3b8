import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_schemathesis_finds_no_500_and_no_undocumented_reply(serve, echo):
    schema = schemathesis.openapi.from_url(f"{serve().base_url}/openapi.json")
    operations = [found.ok() for found in schema.get_all_operations()]
    for operation in operations:
        posts = operation.method.upper() == "POST"
        for mode in GenerationMode if posts else [GenerationMode.POSITIVE]:

            @settings(max_examples=10, suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(generation_mode=mode))
            def holds(case):
                case.call_and_validate(checks=CHECKS)

            holds()
    assert len(operations) == 12
    assert echo.tasks
