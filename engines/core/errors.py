"""Errors that are the user's to mend. Pages and the command line show their text as it stands."""


class InputError(ValueError):
    """The data, a setting or the installation does not allow the request; the message names the cause."""


class SettingError(InputError):
    """Keeps the setting's name apart, so that a command can give the name of its own option."""

    def __init__(self, setting: str, complaint: str) -> None:
        super().__init__(setting, complaint)
        self.setting, self.complaint = setting, complaint

    def __str__(self) -> str:
        return f"{self.setting} {self.complaint}"
