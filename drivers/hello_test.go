package drivers_test

import (
	"strings"
	"testing"

	"github.com/lockpick/lockpick/drivers"
	"github.com/lockpick/lockpick/recipes"
)

func TestUnknownFieldInHelloIsNamed(t *testing.T) {
	for fields, want := range map[string]string{
		`"kind":"mutex","promise":["fair"]`:                              `unknown field "promise"; did you mean "promises"?`,
		`"kind":"mutex","lease":1000`:                                    `unknown field "lease"; did you mean "lease_ms"?`,
		`"kidn":"mutex"`:                                                 `unknown field "kidn"; did you mean "kind"?`,
		`"kind":"mutex","xyzzy":null`:                                    `unknown field "xyzzy"; choose from name, store, kind`,
		`"kind":"mutex","cancels":"yes"`:                                 `cancels" cannot be a string`,
		`"kind":"mutex","cancels":true`:                                  "",
		`"kind":"mutex","value":null,"token":0,"error":"","panic":false`: "",
	} {
		d, err := drivers.Start(t.Context(), `read -r _; echo '{"id":1,"ok":true,"name":"x","store":"redis",`+fields+`}'; read -r _`)
		if err == nil {
			err = d.Close()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q", fields, err, want)
		}
	}
}

func TestOurDriversLocksPromiseRenewing(t *testing.T) {
	for _, family := range drivers.Families {
		for _, listed := range family.Recipes {
			command, err := family.Command(t.Context(), listed.Name)
			if err != nil {
				t.Fatal(err)
			}
			d, err := drivers.Start(t.Context(), command)
			if err != nil {
				t.Fatal(err)
			}
			if d.Recipe.Makes(recipes.Renewing) != d.Recipe.Kind.Locks() {
				t.Errorf("%s is a %s, and promises %v", listed.Name, d.Recipe.Kind, d.Recipe.Promises)
			}
			if err := d.Close(); err != nil {
				t.Error(err)
			}
		}
	}
}
