import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil

import meant
from tests.server.conftest import until


def workers_of(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def test_workers_share_metrics_and_the_log_all_reload_and_a_dead_one_is_replaced(
    serve, toy_folder, renamed, tmp_path
):
    folder, log = shutil.copytree(toy_folder, tmp_path / "bot"), tmp_path / "log.jsonl"
    server = serve(folder, "--workers", 2, "--log", log)

    def ask_many():
        with ThreadPoolExecutor(8) as pool:
            replies = pool.map(lambda _: server.post("/predict", {"text": "play some jazz"}), range(40))
            return {reply.json["intent"] for reply in replies}

    def serving(model):
        return server.metric(f'meant_model_workers{{id="{model.id}",model="bot"}}')

    assert (ask_many(), serving(meant.load(folder))) == ({"music"}, 2)
    renamed.save(folder)
    server.wait_for_log("Reloaded bot", 2)
    assert (ask_many(), serving(renamed), serving(meant.load(toy_folder))) == ({"MUSIC"}, 2, 0)
    until(lambda: log.read_text().count("\n") == 80)

    workers_of(server)[0].kill()
    server.wait_for_log("The worker with process id .* ended")
    until(lambda: serving(renamed) == 2)
    assert ask_many() == {"MUSIC"}
    assert server.metric('meant_predictions_total{intent="MUSIC",model="bot"}') == 80

    workers = workers_of(server)
    server.process.send_signal(signal.SIGTERM)
    assert (server.process.wait(60), [worker.is_running() for worker in workers]) == (0, [False, False])
    intents = [json.loads(line)["intent"] for line in log.read_text().splitlines()]
    assert sorted(intents) == ["MUSIC"] * 80 + ["music"] * 40


def test_workers_stop_when_their_supervisor_is_killed(serve, toy_folder, tmp_path):
    server = serve(toy_folder, "--workers", 2, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert list(tmp_path.glob("meant-*"))
    server.stop()
    until(lambda: not server.is_listening() and not list(tmp_path.glob("meant-*")))


def test_a_model_that_cannot_be_loaded_is_reported_once(run, tmp_path):
    done = run("serve", tmp_path / "nothing", "--workers", 2, "--port", 0)
    assert (done.returncode, done.stderr.count("\n"), "nothing" in done.stderr) == (2, 1, True)
