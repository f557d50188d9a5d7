package warm

import (
	_ "bufio"
	_ "bytes"
	_ "cmp"
	_ "container/heap"
	_ "container/list"
	_ "context"
	_ "crypto/sha256"
	_ "encoding/base64"
	_ "encoding/binary"
	_ "encoding/hex"
	_ "encoding/json"
	_ "errors"
	_ "hash/crc32"
	_ "hash/fnv"
	_ "io/fs"
	_ "iter"
	_ "log"
	_ "maps"
	_ "math/big"
	_ "math/rand"
	_ "math/rand/v2"
	_ "regexp"
	_ "slices"
	_ "sync/atomic"
	_ "testing/iotest"
	_ "testing/synctest"
	"testing"
)

func TestWarm(t *testing.T) {}
