"""The values that Tab offers, where only a running program can list them."""


def tasks(_: object) -> list[str]:
    from unsnarl import registry

    return registry.task_names()


def methods(_: object) -> list[str]:
    from unsnarl import registry

    return sorted({name for task in registry.task_names() for name in registry.method_names(task)})


def formats(_: object) -> list[str]:
    from unsnarl import registry
    from unsnarl.formats import BUILT_IN

    return [format.name for format in (*registry.formats(), *BUILT_IN)]


def zones(_: object) -> list[str]:
    from zoneinfo import available_timezones

    return sorted(available_timezones())
