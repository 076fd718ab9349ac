package drivers_test

import (
	"testing"

	"github.com/lockpick/lockpick/internal/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }
