"""The fields and base classes of every serializer. The bases have no docstrings, which the schema would repeat."""

from base64 import b64encode
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Any, ClassVar, get_args, get_origin

import msgspec
from django.db import models
from django.utils.translation import gettext_lazy as _
from drf_spectacular.drainage import set_override
from rest_framework import serializers
from rest_framework_dataclasses import serializers as dataclass_serializers
from rest_framework_dataclasses.fields import IterableField

from grading_site.imports.actions import File
from grading_site.jobs.models import Job


class TextField(serializers.CharField):
    """Text exactly as it was sent. The actions trim it, and say whether it may be empty."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_blank": True, "trim_whitespace": False, **options})

    def to_internal_value(self, data: Any) -> str:
        # A student number sent as a number has already lost its leading zeros.
        if not isinstance(data, str):
            self.fail("invalid")
        return data


class IdField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=2**53, **options)


class PointsField(serializers.DecimalField):
    """Never rounded. The actions check its range and its decimal places."""

    def __init__(self, **options: Any) -> None:
        options.update(max_digits=None, decimal_places=None)
        super().__init__(**options)

    def validate_empty_values(self, data: Any) -> tuple[bool, Any]:
        # DecimalField reads "" as null, which would take a mark back.
        return serializers.Field.validate_empty_values(self, data)


class TimeField(serializers.DateTimeField):
    """A date and time, shown in UTC. One that is sent must give its offset."""

    def __init__(self, **options: Any) -> None:
        super().__init__(default_timezone=UTC, **options)

    def enforce_timezone(self, value: datetime) -> datetime:
        if value.tzinfo is None:
            raise serializers.ValidationError(_("Give the time with its offset, such as 2030-06-07T09:00+08:00."))
        return super().enforce_timezone(value)


class Base64Field(TextField):
    def to_representation(self, value: Any) -> str:
        return b64encode(value).decode()


class NullableItem(serializers.Field):
    """An object in a list that also holds nulls. Given the serializer itself, the schema would leave the null out."""

    def __init__(self, serializer: serializers.BaseSerializer) -> None:
        super().__init__(allow_null=True)
        self.serializer = serializer
        set_override(self, "field", type(serializer))

    def to_representation(self, value: Any) -> Any:
        return self.serializer.to_representation(value)


class Serializer(serializers.Serializer):
    def to_internal_value(self, data: Any) -> Any:
        """Refuse a misspelt field rather than ignore it."""
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            raise serializers.ValidationError({name: [_("Unknown field.")] for name in unknown})
        return super().to_internal_value(data)


class ModelSerializer(serializers.ModelSerializer):
    # For replies only: every write goes through an action.
    serializer_field_mapping = serializers.ModelSerializer.serializer_field_mapping | {
        models.DateTimeField: TimeField,
        models.DecimalField: PointsField,
    }

    def get_extra_kwargs(self) -> dict[str, Any]:
        return {name: {"read_only": True} for name in self.Meta.fields} | super().get_extra_kwargs()


class DataclassSerializer(dataclass_serializers.DataclassSerializer, Serializer):
    serializer_field_mapping = {
        **dataclass_serializers.DataclassSerializer.serializer_field_mapping,
        str: TextField,
        bytes: Base64Field,
        Decimal: PointsField,
        datetime: TimeField,
        tuple: IterableField,
    }

    def build_dataclass_field(self, field_name: str, type_info: Any) -> Any:
        return serializer_for(type_info.base_type), {}

    def build_composite_field(self, field_name: str, type_info: Any, extra_kwargs: Any) -> Any:
        # The library would give every item of `tuple[str, int]` the first one's type.
        if get_origin(item := type_info.base_type) is tuple and len(set(get_args(item)) - {...}) > 1:
            return serializers.ListField, {"child": serializers.ListField()}
        field, options = super().build_composite_field(field_name, type_info, extra_kwargs)
        if isinstance(child := options.get("child"), Serializer) and child.allow_null:
            options["child"] = NullableItem(child)
        return field, options


@cache
def serializer_for(dataclass: type) -> type[DataclassSerializer]:
    """The serializer of a dataclass. The schema names it after its module too, since class names repeat."""
    name, doc = dataclass.__name__, dataclass.__doc__ or ""
    meta = type("Meta", (), {"dataclass": dataclass, "ref_name": f"{dataclass.__module__.split('.')[-1]}.{name}"})
    return type(name, (DataclassSerializer,), {"Meta": meta, "__doc__": "" if doc.startswith(f"{name}(") else doc})


class FileSerializer(serializers.Serializer):
    file = serializers.FileField(
        allow_empty_file=True,
        error_messages=dict.fromkeys(
            ("required", "invalid"), _("Send the file as multipart form data, in a field named file.")
        ),
    )

    def validate(self, attrs: dict[str, Any]) -> File:
        return File(attrs["file"].name, attrs["file"].read())


class JobSerializer(Serializer):
    """Work in progress. Ask again until `state` is `done` or `failed`. It is forgotten after a day."""

    # A subclass declares the field `result`, and the type that the job returns.
    result_type: ClassVar[Any]

    id = serializers.UUIDField()
    state = serializers.ChoiceField(Job.State.choices)
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    error = TextField()

    def to_representation(self, instance: Job) -> dict[str, Any]:
        result = msgspec.convert(instance.result, self.result_type) if instance.state == Job.State.DONE else None
        return super().to_representation(vars(instance) | {"result": result})
