from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

from meant.cli import options
from meant.core import progress
from meant.core.context import NO_CONTEXT, Context
from meant.core.errors import UsageError, require_extra
from meant.core.read_options import ReadOptions


def serve(
    models: Annotated[
        list[str],
        Argument(
            metavar="MODEL",
            help="Folders that meant train wrote, or NAME=FOLDER. The first is the default.",
        ),
    ],
    host: Annotated[
        str, Option(metavar="H", help="The address to listen on. Any but this machine's own needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None, Option(metavar="T", envvar="MEANT_TOKEN", help="A secret that every client must send.")
    ] = None,
    no_token: Annotated[
        bool, Option("--no-token", help="Let anyone who can reach --host use the server.")
    ] = False,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="With no token: a name that clients may call the server by."),
    ] = None,
    data: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Labelled examples for the workbench to show.")
    ] = None,
    traffic: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Texts from your users, to label in the workbench.")
    ] = None,
    save_to: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="A .jsonl or .csv file for the labels. Without it, the page saves nothing."
        ),
    ] = None,
    train: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The first model's training data, for the workbench to retrain on."),
    ] = None,
    max_waiting: Annotated[
        int, Option(metavar="N", min=1, help="How many texts may wait before requests get a 503.")
    ] = 10_000,
    workers: Annotated[
        int,
        Option(metavar="N", min=1, max=256, help="How many processes answer. Each loads the models."),
    ] = 1,
    log: Annotated[
        Path | None, Option(metavar="FILE", help="Append each text and its answer to this JSON Lines file.")
    ] = None,
    fallback: options.Fallback = None,
    fallback_timeout: options.FallbackTimeout = None,
    reject: options.Reject = None,
    timezone: options.Timezone = None,
    locale: options.Locale = None,
    endpoint: options.Endpoint = None,
    **reading: Unpack[ReadOptions],
) -> None:
    """Serve models over HTTP, with Rasa's API and a workbench page."""
    require_extra("serve", "meant serve")
    from meant.data import read
    from meant.server.access import Access
    from meant.server.listening import bind, url_of
    from meant.server.settings import Settings, check_labelling, named_folders
    from meant.server.traffic_log import check_log_file

    access = Access(token, [host, *(allow_host or ())])
    folders = named_folders(models)
    if fallback_timeout is not None and fallback is None:
        raise UsageError("--fallback-timeout needs --fallback MODEL.")
    with bind(host, port, may_be_public=token is not None or no_token) as listener:
        settings = Settings(
            models=folders,
            examples=read(data, **reading).examples if data else [],
            data=data or (),
            train=train or (),
            training_texts=[example.text for example in read(train, **reading).examples] if train else (),
            reading=reading,
            traffic=traffic or (),
            save_to=save_to,
            context=Context.of({"timezone": timezone, "locale": locale})
            if timezone or locale
            else NO_CONTEXT,
            reject=reject,
            endpoint=endpoint,
            fallback=fallback,
            fallback_timeout=fallback_timeout,
            log=log,
            max_waiting=max_waiting,
            workers=workers,
        )
        if log:
            check_log_file(log, [*folders.values(), *filter(None, [fallback])])
        check_labelling(settings)
        if workers == 1:
            from meant.server.worker import run
        else:
            from meant.server.supervisor import supervise as run

        announce = partial(progress.log.info, "Serving %s at %s", ", ".join(folders), url_of(listener))
        run(listener, settings, access, announce)
