import sys
import time
import urllib.request

op = urllib.request.build_opener(urllib.request.ProxyHandler({}))
base = f"http://127.0.0.1:{sys.argv[1]}"
for _ in range(2000):
    try:
        op.open(base + "/ping").read()
        break
    except OSError:
        time.sleep(0.05)
else:
    sys.exit("no server")
for i in range(120):
    op.open(base + ("/export/%d" if i % 20 == 0 else "/page/%d") % i).read()
print("done")
