"""Device files: the built-in ones, a user's own, and their schema."""

import json
import subprocess
import sys

import jsonschema
import yaml
from conftest import ROOT

SCHEMA = ROOT / "configs/device.schema.json"


def keys_of(device):
    for key, value in device.items():
        yield from (f"{key}.{inner}" for inner in value) if isinstance(value, dict) else [key]


def test_the_schema_is_current():
    made = subprocess.run([sys.executable, ROOT / "configs/schema.py"], capture_output=True, text=True)
    assert made.stdout == SCHEMA.read_text(), "run: configs/schema.py > configs/device.schema.json"


def test_the_schema_has_the_keys_that_the_program_has(wavestep):
    rules = json.loads(SCHEMA.read_text())["properties"]
    in_schema = keys_of({key: rule.get("properties") for key, rule in rules.items()})
    assert set(in_schema) == {"extends", *keys_of(wavestep.json("devices", "generic"))}


def test_the_schema_takes_every_device_and_refuses_mistakes(wavestep):
    validator = jsonschema.Draft7Validator(json.loads(SCHEMA.read_text()))
    for path in ROOT.glob("configs/*.yaml"):
        validator.validate(yaml.safe_load(path.read_text()))
    for device in wavestep.json("devices")["devices"]:
        validator.validate(device)
    for mistake in [{"lds": {"bank": 32}}, {"lds": {"banks": 33}}, {"unit": {"simds": 0}}, {"waves": []}]:
        assert not validator.is_valid(mistake)
